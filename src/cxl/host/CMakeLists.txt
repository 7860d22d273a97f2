target_sources(flitsim_core PRIVATE host.c local_memory.c root_port.c)
