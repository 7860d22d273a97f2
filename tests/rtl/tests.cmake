# Verilator compiles the glue as C++. This shows that it is C too, and needs only the public header.
add_library(rtl.glue OBJECT ${PROJECT_SOURCE_DIR}/bindings/systemverilog/flitsim_dpi.c)
target_link_libraries(rtl.glue PRIVATE flitsim::flitsim)
target_compile_options(rtl.glue PRIVATE
    $<TARGET_PROPERTY:flitsim_flags,INTERFACE_COMPILE_OPTIONS> -Wno-missing-prototypes)

# A sanitized library loads only into a sanitized program.
if(NOT FLITSIM_SANITIZE)
    add_executable(rtl.layout_checks rtl/layout_checks.c)
    target_link_libraries(rtl.layout_checks PRIVATE flitsim_core)
    flitsim_python_test(rtl/test_verilator.py PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/cli
        LIBRARY=$<TARGET_FILE:flitsim_shared> LAYOUT_CHECKS=$<TARGET_FILE:rtl.layout_checks>)
endif()
