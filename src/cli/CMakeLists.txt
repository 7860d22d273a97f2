add_executable(flitsim_cli
    check.c
    check_result.c
    codec.c
    command_text.c
    comply.c
    dissector.c
    errors.c
    examples.c
    flaws.c
    help.c
    html_output.c
    interrupt.c
    json_output.c
    keys.c
    lspci.c
    main.c
    options.c
    output_file.c
    outputs.c
    page.c
    progress.c
    run.c
    run_outputs.c
    scenario_source.c
    standard_output.c
    tables.c
    tests.c
    verify.c)
target_link_libraries(flitsim_cli PRIVATE flitsim_core)
set_target_properties(flitsim_cli PROPERTIES
    OUTPUT_NAME flitsim RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The command writes the Wireshark dissector, so a build for another machine has none.
if(NOT CMAKE_CROSSCOMPILING)
    add_custom_command(TARGET flitsim_cli POST_BUILD
        COMMAND flitsim_cli dissector > ${PROJECT_BINARY_DIR}/flitsim.lua
        BYPRODUCTS ${PROJECT_BINARY_DIR}/flitsim.lua VERBATIM)
endif()
