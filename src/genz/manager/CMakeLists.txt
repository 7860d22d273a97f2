target_sources(flitsim_core PRIVATE
    authority.c
    desk.c
    errands.c
    inspect.c
    labels.c
    links.c
    manager.c
    nodes.c
    reach.c
    reporting.c
    routes.c
    setup.c
    sweep.c
    tables.c)
