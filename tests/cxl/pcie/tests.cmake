flitsim_unit_test(cxl/pcie/test_flow_control.c)
foreach(part test_ordering test_port test_random)
    flitsim_unit_test(cxl/pcie/${part}.c cxl/pcie/pipe.c)
endforeach()
