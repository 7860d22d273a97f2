target_sources(flitsim_core PRIVATE
    events.c
    memory.c
    outputs.c
    packet.c
    results.c
    setup.c
    sim.c
    traffic.c)
