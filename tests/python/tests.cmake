# A sanitized library loads only into a sanitized program.
if(NOT FLITSIM_SANITIZE)
    file(GLOB python_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} python/test_*.py)
    foreach(source IN LISTS python_tests)
        flitsim_python_test(${source} PYTHONPATH=${PROJECT_BINARY_DIR}/python
            LIBRARY=$<TARGET_FILE:flitsim_shared> CC=${CMAKE_C_COMPILER})
    endforeach()
endif()
