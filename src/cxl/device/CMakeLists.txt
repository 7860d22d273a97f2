target_sources(flitsim_core PRIVATE
    accelerator.c
    controls.c
    type2_memory.c
    type3.c)
add_subdirectory(mailbox)
