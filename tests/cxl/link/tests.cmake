foreach(part efficiency flits phy planner retry traffic)
    flitsim_unit_test(cxl/link/test_${part}.c cxl/rig.c)
endforeach()
