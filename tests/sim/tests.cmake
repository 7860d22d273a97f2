flitsim_unit_test(sim/test_clock.c)
flitsim_unit_test(sim/test_sim.c)
flitsim_unit_test(sim/test_access.c)
flitsim_unit_test(sim/test_shadow.c)
