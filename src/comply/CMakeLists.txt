file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
target_sources(flitsim_core PRIVATE ${sources})
