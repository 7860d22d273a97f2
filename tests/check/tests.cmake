flitsim_unit_test(check/test_analyser.c)
