flitsim_unit_test(api/test_sim.c)
target_link_options(api.sim PRIVATE LINKER:--wrap=calloc,--wrap=realloc)
