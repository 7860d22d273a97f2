flitsim_unit_test(verify/test_line.c)
flitsim_unit_test(verify/test_search.c)
flitsim_unit_test(verify/test_line_model.c)

# Nearly all its time is rumur's, which the sanitizers do not see. The longest test starts first.
if(NOT FLITSIM_SANITIZE)
    flitsim_unit_test(verify/test_line_murphi.c)
    set_property(TEST verify.line_murphi PROPERTY COST 100)
endif()
