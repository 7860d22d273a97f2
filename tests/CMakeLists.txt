pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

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

file(GLOB_RECURSE lists CONFIGURE_DEPENDS tests.cmake)
foreach(list IN LISTS lists)
    include(${list})
endforeach()
