flitsim_unit_test(report/test_json.c)
flitsim_unit_test(report/test_table.c)
