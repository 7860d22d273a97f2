target_sources(flitsim_core PRIVATE
    account.c
    dock.c
    messages.c
    watchdog.c)
