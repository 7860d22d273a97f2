foreach(part commands events near_memory poison random resets security)
    flitsim_unit_test(cxl/device/mailbox/test_${part}.c cxl/device/mailbox/stand.c cxl/rig.c)
endforeach()
