flitsim_unit_test(verify/test_line.c)
flitsim_unit_test(verify/test_search.c)
flitsim_unit_test(verify/test_line_model.c)
flitsim_unit_test(verify/test_line_murphi.c)

# The longest test starts first.
set_property(TEST verify.line_murphi PROPERTY COST 100)
