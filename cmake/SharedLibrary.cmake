# libflitsim, from the very objects that the command and the tests link. They are compiled with
# hidden visibility, so only what is marked FLITSIM_API is exported.
add_library(flitsim_shared SHARED $<TARGET_OBJECTS:flitsim_core>)
add_library(flitsim::flitsim ALIAS flitsim_shared)
add_dependencies(flitsim_shared flitsim_core)

target_link_libraries(flitsim_shared PRIVATE $<TARGET_PROPERTY:flitsim_core,LINK_LIBRARIES>)
target_link_options(flitsim_shared PRIVATE LINKER:--exclude-libs,ALL)
target_include_directories(flitsim_shared INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)

# Before 1.0, a minor version may change the binary interface.
set_target_properties(flitsim_shared PROPERTIES
    LINKER_LANGUAGE C
    OUTPUT_NAME flitsim
    EXPORT_NAME flitsim
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
