foreach(part discovery duties random)
    flitsim_unit_test(genz/manager/test_${part}.c
        genz/manager/site.c genz/manager/route_check.c genz/rig.c)
endforeach()
