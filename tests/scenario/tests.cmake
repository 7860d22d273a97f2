flitsim_unit_test(scenario/test_scenario.c scenario/loading.c)
