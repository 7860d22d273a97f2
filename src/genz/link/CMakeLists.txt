target_sources(flitsim_core PRIVATE fabric.c link.c tap.c transmit.c)
