target_sources(flitsim_core PRIVATE
    config.c
    event_log.c
    monitor.c)
