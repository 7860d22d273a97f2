target_sources(flitsim_core PRIVATE
    dissector.c
    flit_tables.c
    genz_tables.c
    io_tables.c
    lua.c)
