flitsim_unit_test(genz/component/test_registers.c)
flitsim_unit_test(genz/component/test_control.c genz/rig.c)
foreach(part events event_delivery event_slots event_p2p states)
    flitsim_unit_test(genz/component/test_${part}.c genz/component/event_bench.c genz/rig.c)
endforeach()
flitsim_unit_test(genz/component/test_monitor.c genz/component/event_bench.c
                  genz/pair.c genz/rig.c)
