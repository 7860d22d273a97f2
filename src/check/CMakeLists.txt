target_sources(flitsim_core PRIVATE
    analyser.c
    sighting.c)
