enable_language(CXX)
pkg_check_modules(SYSTEMC REQUIRED IMPORTED_TARGET systemc)

add_executable(systemc_baseline EXCLUDE_FROM_ALL systemc_baseline.cpp)
# SystemC links only with code of the standard that it was built for.
set_target_properties(systemc_baseline PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
target_compile_options(systemc_baseline PRIVATE
    -O2 -Wall -Wextra $<$<BOOL:${FLITSIM_WERROR}>:-Werror>)
target_link_libraries(systemc_baseline PRIVATE PkgConfig::SYSTEMC)

add_executable(backend EXCLUDE_FROM_ALL backend.c)
target_link_libraries(backend PRIVATE flitsim::flitsim flitsim_flags)
