target_sources(flitsim_core PRIVATE type3.c)
