flitsim_unit_test(observe/test_out_of_memory.c)
target_link_options(observe.out_of_memory PRIVATE LINKER:--wrap=calloc,--wrap=realloc)
