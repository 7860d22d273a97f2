foreach(part link/test_link switch/test_switch endpoint/test_acknowledgments
             endpoint/test_retransmission endpoint/test_screens endpoint/test_classes)
    flitsim_unit_test(genz/${part}.c genz/rig.c genz/pair.c)
endforeach()
flitsim_unit_test(genz/test_rules.c genz/component/event_bench.c genz/pair.c genz/rig.c)
