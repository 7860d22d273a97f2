flitsim_unit_test(api/test_sim.c)
target_link_options(api.sim PRIVATE LINKER:--wrap=calloc,--wrap=realloc)
foreach(subject events memory misuse outputs)
    flitsim_unit_test(api/test_${subject}.c api/client.c)
endforeach()
target_link_options(api.misuse PRIVATE LINKER:--wrap=calloc,--wrap=realloc)

# These link the shared library, as a user's program does.
function(flitsim_client name source)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE flitsim::flitsim flitsim_flags Threads::Threads)
    add_test(NAME ${name} COMMAND ${name} ${ARGN})
endfunction()

flitsim_client(api.threads api/threads.c)
flitsim_client(api.example ${PROJECT_SOURCE_DIR}/examples/cpu-simulator/cpu.c)
# The sum of 0 to 32767.
set_property(TEST api.example PROPERTY PASS_REGULAR_EXPRESSION "^sum 536854528 in [^\n]* ns\n$")

if(NOT FLITSIM_SANITIZE)
    flitsim_python_test(api/test_header.py
        LIBRARY=$<TARGET_FILE:flitsim_shared> CC=${CMAKE_C_COMPILER})
    flitsim_python_test(api/test_races.py BUILD_DIR=${PROJECT_BINARY_DIR} CMAKE=${CMAKE_COMMAND}
        CC=${CMAKE_C_COMPILER} CMAKE_GENERATOR=${CMAKE_GENERATOR})
    set_property(TEST api.races PROPERTY LABELS slow)
endif()
