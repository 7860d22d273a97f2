# Everything but the command. The command and the tests link it whole; the shared library
# exports only what include/flitsim/ declares.
add_library(flitsim_core STATIC)
target_link_libraries(flitsim_core PUBLIC flitsim_flags PkgConfig::FLITSIM_DEPS Threads::Threads m)

include(${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*.yaml)
file(GLOB page_scripts CONFIGURE_DEPENDS report/page/*.js)
file(GLOB page_styles CONFIGURE_DEPENDS report/page/*.css)
flitsim_embed(flitsim_examples ${examples})
flitsim_embed(flitsim_page_scripts ${page_scripts})
flitsim_embed(flitsim_page_styles ${page_styles})

# Each module of the dissector comes after those that it requires.
set(lua_modules fields.lua cachemem.lua pcie.lua flit.lua genz.lua link.lua)
list(TRANSFORM lua_modules PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/observe/wireshark/)
flitsim_embed(flitsim_lua_modules ${lua_modules})

add_subdirectory(base)
add_subdirectory(sim)
add_subdirectory(media)
add_subdirectory(workload)
add_subdirectory(cxl)
add_subdirectory(genz)
add_subdirectory(scenario)
add_subdirectory(report)
add_subdirectory(check)
add_subdirectory(observe)
add_subdirectory(comply)
add_subdirectory(study)
add_subdirectory(attach)
add_subdirectory(verify)
add_subdirectory(api)
add_subdirectory(cli)
