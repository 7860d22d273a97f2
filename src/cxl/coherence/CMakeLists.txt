target_sources(flitsim_core PRIVATE
    cache_protocol.c
    dcoh_protocol.c
    encoding.c
    events.c
    flaws.c
    home_line.c
    home_protocol.c
    table.c
    table_text.c)

# A row leaves out the actions and guards that it does not have.
set_source_files_properties(cache_protocol.c dcoh_protocol.c flaws.c home_protocol.c
    TARGET_DIRECTORY flitsim_core PROPERTIES COMPILE_OPTIONS -Wno-missing-field-initializers)
