target_sources(flitsim_core PRIVATE
    credits.c
    link.c
    packer.c
    phy.c
    planner.c
    receive.c
    retry.c
    send_queue.c
    transmit.c)
