file(GLOB cli_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} cli/test_*.py)
foreach(source IN LISTS cli_tests)
    flitsim_python_test(${source} SANITIZED=$<BOOL:${FLITSIM_SANITIZE}>
        CC=${CMAKE_C_COMPILER} LIBRARY=$<TARGET_FILE:flitsim_shared>)
endforeach()
