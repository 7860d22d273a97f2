flitsim_unit_test(cxl/coherence/test_legality.c)
flitsim_unit_test(cxl/coherence/test_tables.c)
