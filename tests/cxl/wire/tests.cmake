flitsim_unit_test(cxl/wire/test_crc16.c)
