flitsim_unit_test(verify/test_line.c)
flitsim_unit_test(verify/test_search.c)
flitsim_unit_test(verify/test_line_model.c)
flitsim_unit_test(verify/test_line_murphi.c)
