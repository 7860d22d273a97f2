set(FLITSIM_SHARED_DIR "${PROJECT_SOURCE_DIR}/../shared" CACHE PATH
    "Folder of third-party samples; tests that need it are skipped where it is absent")

# flitsim_unit_test(base/test_map.c [HELPER.c ...]) makes the ctest test base.map.
function(flitsim_unit_test source)
    string(REGEX REPLACE "test_(.*)\\.c$" "\\1" name ${source})
    string(REPLACE "/" "." name ${name})
    add_executable(${name} ${source} ${ARGN})
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    target_compile_definitions(${name} PRIVATE SHARED_DIR="${FLITSIM_SHARED_DIR}")
    target_link_libraries(${name} PRIVATE flitsim_core PkgConfig::CMOCKA)
    add_test(NAME ${name} COMMAND ${name})
endfunction()

# flitsim_python_test(install/test_package.py [NAME=VALUE ...]) makes the ctest test install.package.
# Its environment holds FLITSIM (the command), FLITSIM_SHARED (the samples) and what is given.
function(flitsim_python_test source)
    string(REGEX REPLACE "^(.*)/test_(.*)\\.py$" "\\1.\\2" name ${source})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET source STEM module)
    add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest -v ${module}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
    set_property(TEST ${name} PROPERTY ENVIRONMENT
        FLITSIM=$<TARGET_FILE:flitsim_cli> FLITSIM_SHARED=${FLITSIM_SHARED_DIR} ${ARGN})
endfunction()

file(GLOB_RECURSE lists CONFIGURE_DEPENDS tests.cmake)
foreach(list IN LISTS lists)
    include(${list})
endforeach()
