# They need QEMU and `make linux-guests`. Under the sanitizers, cli.serve stands in for them.
if(NOT FLITSIM_SANITIZE)
    foreach(name IN ITEMS switch pool older manual)
        flitsim_python_test(linux/test_${name}.py GUESTS=${PROJECT_BINARY_DIR}/guest
            PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/cli)
        set_property(TEST linux.${name} PROPERTY SKIP_REGULAR_EXPRESSION "OK \\(skipped=")
    endforeach()
endif()
