# A sanitized library loads only into a sanitized program.
if(FLITSIM_INSTALL AND NOT FLITSIM_SANITIZE)
    foreach(test package debian fetch)
        flitsim_python_test(install/test_${test}.py
            BUILD_DIR=${PROJECT_BINARY_DIR} CMAKE=${CMAKE_COMMAND} CC=${CMAKE_C_COMPILER}
            CMAKE_GENERATOR=${CMAKE_GENERATOR} VERSION=${PROJECT_VERSION})
    endforeach()
    set_tests_properties(install.fetch PROPERTIES LABELS slow TIMEOUT 900)
endif()

# The same program against the build tree, with all our warnings, and with the sanitizers.
add_executable(install.consumer install/consumer/consumer.c)
target_link_libraries(install.consumer PRIVATE flitsim::flitsim flitsim_flags)
add_test(NAME install.consumer
    COMMAND install.consumer ${PROJECT_SOURCE_DIR}/examples/traces/hash-join.lackey.xz)
