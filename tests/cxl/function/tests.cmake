foreach(topic commands compliance decoders engine errors injection layout settings)
    flitsim_unit_test(cxl/function/test_${topic}.c cxl/function/site.c)
endforeach()
