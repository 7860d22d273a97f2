# flitsim_embed(TABLE FILE...) builds text files into flitsim_core, as the table of base/embedded.h
# that has that name. The build runs this same file as a script whenever one of them has changed.
if(NOT CMAKE_SCRIPT_MODE_FILE)
    function(flitsim_embed table)
        set(output ${CMAKE_CURRENT_BINARY_DIR}/${table}.c)
        add_custom_command(OUTPUT ${output}
            COMMAND ${CMAKE_COMMAND} -DTABLE=${table} "-DFILES=${ARGN}" -DOUTPUT=${output}
                    -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
            DEPENDS ${ARGN} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
            COMMENT "Embedding ${table}" VERBATIM)
        target_sources(flitsim_core PRIVATE ${output})
    endfunction()
    return()
endif()

# As characters, since C promises only 4,095 of them in a string literal.
set(rows "")
foreach(file IN LISTS FILES)
    get_filename_component(name ${file} NAME_WE)
    file(READ ${file} hex HEX)
    string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes ${hex})
    string(REPLACE "'\\x0d'," "" bytes "${bytes}") # in case the checkout has CRLF
    string(APPEND rows "    { \"${name}\", (const char[]){ ${bytes} 0 } },\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"base/embedded.h\"

extern const struct embedded_file ${TABLE}[];
const struct embedded_file ${TABLE}[] = {
${rows}    { NULL, NULL },
};
")
