target_sources(flitsim_core PRIVATE
    accelerator.c
    controls.c
    engine.c
    engine_accesses.c
    engine_algorithms.c
    management.c
    mld.c
    qos.c
    type2_memory.c
    type3.c
    write_buffer.c)
add_subdirectory(mailbox)
