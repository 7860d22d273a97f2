target_sources(flitsim_core PRIVATE
    device.c
    events.c
    memory.c
    outputs.c
    packet.c
    results.c
    setup.c
    sim.c
    suite.c
    traffic.c)
