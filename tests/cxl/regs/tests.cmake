flitsim_unit_test(cxl/regs/test_registers.c)
