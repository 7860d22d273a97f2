target_sources(flitsim_core PRIVATE
    actions.c
    components.c
    conventions.c
    keys.c
    links.c
    managers.c
    system.c
    topology.c
    values.c
    verbs.c
    workloads.c)
