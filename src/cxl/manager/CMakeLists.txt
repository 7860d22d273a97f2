target_sources(flitsim_core PRIVATE
    channel.c
    manager.c)
