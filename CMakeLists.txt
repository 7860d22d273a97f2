cmake_minimum_required(VERSION 3.22)
project(flitsim VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "CXL memory fabrics in software: real bytes in real flits")

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(src)

option(FLITSIM_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
if(FLITSIM_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
