foreach(part flits phy planner retry)
    flitsim_unit_test(cxl/link/test_${part}.c cxl/rig.c)
endforeach()
