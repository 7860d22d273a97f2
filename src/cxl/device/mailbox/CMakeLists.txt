target_sources(flitsim_core PRIVATE
    background.c
    capacity.c
    commands.c
    events.c
    health.c
    memdev.c
    near_memory.c
    poison.c
    scan.c
    security.c)
