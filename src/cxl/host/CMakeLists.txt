target_sources(flitsim_core PRIVATE
    domain.c
    home.c
    home_actions.c
    home_chores.c
    host.c
    isolation.c
    page_table.c
    remap.c
    root_port.c
    shared_port.c
    snoop_filter.c
    throttle.c)
