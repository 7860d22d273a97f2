file(GLOB flaws CONFIGURE_DEPENDS *.c)
target_sources(flitsim_core PRIVATE ${flaws})
