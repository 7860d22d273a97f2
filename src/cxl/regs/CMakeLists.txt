target_sources(flitsim_core PRIVATE
    layout.c
    registers.c)
