target_sources(flitsim_core PRIVATE
    clock.c
    delay_line.c
    join.c
    journey.c
    noise.c
    operation.c
    shadow.c
    sim.c
    task.c)
