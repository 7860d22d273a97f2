target_sources(flitsim_core PRIVATE
    faults.c
    flaws.c
    identifier_flaws.c)
