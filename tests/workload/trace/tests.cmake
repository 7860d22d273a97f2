foreach(part binary detect lines mutation out_of_memory samples stream text)
    flitsim_unit_test(workload/trace/test_${part}.c workload/trace/fixture.c)
endforeach()
target_link_options(workload.trace.out_of_memory PRIVATE LINKER:--wrap=calloc)
