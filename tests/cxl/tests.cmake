flitsim_unit_test(cxl/test_decoder.c)
flitsim_unit_test(cxl/device/test_type3.c cxl/rig.c)
flitsim_unit_test(cxl/flaws/test_flaws.c cxl/rig.c)
flitsim_unit_test(cxl/host/test_host.c cxl/rig.c)
