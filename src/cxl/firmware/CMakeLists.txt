target_sources(flitsim_core PRIVATE)
