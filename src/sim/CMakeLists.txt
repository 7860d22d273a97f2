target_sources(flitsim_core PRIVATE clock.c sim.c)
