# A sanitized library loads only into a sanitized program.
if(NOT FLITSIM_SANITIZE)
    flitsim_python_test(install/test_package.py
        BUILD_DIR=${PROJECT_BINARY_DIR} CMAKE=${CMAKE_COMMAND} CC=${CMAKE_C_COMPILER}
        CMAKE_GENERATOR=${CMAKE_GENERATOR} VERSION=${PROJECT_VERSION})
endif()

# The same program against the build tree, as a project that embeds this one would link it.
add_executable(install.consumer install/consumer/consumer.c)
target_link_libraries(install.consumer PRIVATE flitsim::flitsim flitsim_flags)
add_test(NAME install.consumer COMMAND install.consumer)
