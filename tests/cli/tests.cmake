# Each test_NAME.py here is the ctest test cli.NAME.
find_package(Python3 3.8 REQUIRED COMPONENTS Interpreter)

file(GLOB cli_tests CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/test_*.py)
foreach(path IN LISTS cli_tests)
    get_filename_component(module ${path} NAME_WE)
    string(REGEX REPLACE "^test_" "cli." name ${module})
    add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest -v ${module}
             WORKING_DIRECTORY ${CMAKE_CURRENT_LIST_DIR})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT
        "FLITSIM=$<TARGET_FILE:flitsim_cli>;FLITSIM_SHARED=${FLITSIM_SHARED_DIR}")
endforeach()
