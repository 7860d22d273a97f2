flitsim_unit_test(cxl/io/test_packets.c)
foreach(part test_dma test_requests)
    flitsim_unit_test(cxl/io/${part}.c cxl/io/stand.c cxl/pcie/pipe.c)
endforeach()
