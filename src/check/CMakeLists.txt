target_sources(flitsim_core PRIVATE
    analyser.c
    rule_sets.c
    sighting.c)
