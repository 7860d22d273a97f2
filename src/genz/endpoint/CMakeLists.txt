target_sources(flitsim_core PRIVATE execute.c memory.c requester.c screens.c vendor.c)
