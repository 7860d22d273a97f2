foreach(topic coherence errors events files genz genz_errors genz_systems groups images limits
        overrides paths scenario scripts switch_errors)
    flitsim_unit_test(scenario/test_${topic}.c scenario/loading.c)
endforeach()
target_link_options(scenario.limits PRIVATE LINKER:--wrap=calloc)
