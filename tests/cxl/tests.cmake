flitsim_unit_test(cxl/device/test_type3.c cxl/rig.c)
flitsim_unit_test(cxl/flaws/test_flaws.c cxl/rig.c)
flitsim_unit_test(cxl/host/test_host.c cxl/rig.c)
flitsim_unit_test(cxl/coherence/test_encoding.c)
flitsim_unit_test(cxl/cache/test_ordering.c cxl/rig.c)
foreach(part cache/test_monitor cache/test_random cache/test_requests device/test_type2
             host/test_home host/test_isolation host/test_mishaps)
    flitsim_unit_test(cxl/${part}.c cxl/bench.c cxl/rig.c)
endforeach()
