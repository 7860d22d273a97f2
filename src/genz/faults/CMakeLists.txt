target_sources(flitsim_core PRIVATE
    faults.c
    flaws.c)
