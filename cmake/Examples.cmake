# Writes examples/*.yaml into a C table, and adds that to flitsim_core.
function(flitsim_embed_examples)
    file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*.yaml)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${examples})

    set(rows "")
    foreach(example IN LISTS examples)
        get_filename_component(name ${example} NAME_WE)
        file(READ ${example} hex HEX)
        string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes ${hex})
        string(APPEND rows "    { \"${name}\", (const char[]){ ${bytes} 0 } },\n")
    endforeach()

    set(table ${CMAKE_CURRENT_BINARY_DIR}/example_table.c)
    file(CONFIGURE OUTPUT ${table} @ONLY CONTENT [[
#include "scenario/examples.h"

const struct example flitsim_examples[] = {
@rows@    { NULL, NULL },
};
]])
    target_sources(flitsim_core PRIVATE ${table})
endfunction()
