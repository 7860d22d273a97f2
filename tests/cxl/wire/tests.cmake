flitsim_unit_test(cxl/wire/test_codec.c)
flitsim_unit_test(cxl/wire/test_crc16.c)
flitsim_unit_test(cxl/wire/test_slot.c)
flitsim_unit_test(cxl/wire/test_unpacker.c)
