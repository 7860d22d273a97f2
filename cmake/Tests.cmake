# Adds the tests where what they need is there.
set(FLITSIM_TESTS AUTO CACHE STRING "Build the tests: ON, OFF, or AUTO for wherever possible")
set_property(CACHE FLITSIM_TESTS PROPERTY STRINGS AUTO ON OFF)
if(NOT FLITSIM_TESTS)
    return()
endif()

pkg_check_modules(CMOCKA QUIET IMPORTED_TARGET cmocka)
find_package(Python3 3.9 QUIET COMPONENTS Interpreter)

if(CMOCKA_FOUND AND Python3_Interpreter_FOUND)
    enable_testing()
    add_subdirectory(tests)
elseif(FLITSIM_TESTS STREQUAL "AUTO")
    message(STATUS "The tests are off: they need cmocka and Python 3.9 or later")
else()
    message(FATAL_ERROR "The tests need cmocka and Python 3.9 or later. Install them, "
                        "or configure with -DFLITSIM_TESTS=OFF.")
endif()
