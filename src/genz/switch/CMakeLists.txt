target_sources(flitsim_core PRIVATE switch.c)
