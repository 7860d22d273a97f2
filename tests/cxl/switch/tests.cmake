foreach(topic commands decoding manager traffic tunnels)
    flitsim_unit_test(cxl/switch/test_${topic}.c cxl/switch/yard.c cxl/switch/console.c)
endforeach()
