flitsim_unit_test(verify/test_line.c)
