flitsim_unit_test(genz/faults/test_faults.c genz/component/event_bench.c genz/pair.c genz/rig.c)
flitsim_unit_test(genz/faults/test_flaws.c genz/component/event_bench.c genz/pair.c genz/rig.c)
