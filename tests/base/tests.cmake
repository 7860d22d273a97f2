flitsim_unit_test(base/test_suggest.c)
