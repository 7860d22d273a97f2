target_sources(flitsim_core PRIVATE ideal.c media.c presets.c)
