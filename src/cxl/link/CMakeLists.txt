target_sources(flitsim_core PRIVATE
    link.c
    noise.c
    packer.c
    phy.c
    planner.c
    receive.c
    retry.c
    transmit.c)
