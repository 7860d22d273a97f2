target_sources(flitsim_core PRIVATE
    flaws.c
    io_order.c)
