target_sources(flitsim_core PRIVATE
    access.c
    commands.c
    configure.c
    decoders.c
    discovery.c
    driver.c
    enumerate.c
    firmware.c
    flush.c
    hot_plug.c
    listing.c
    memory_driver.c
    reset.c)
