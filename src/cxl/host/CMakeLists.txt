target_sources(flitsim_core PRIVATE
    domain.c
    home.c
    home_actions.c
    host.c
    page_table.c
    remap.c
    root_port.c
    snoop_filter.c)
