target_sources(flitsim_core PRIVATE
    capture.c
    pcapng.c
    selection.c
    wires.c)
add_subdirectory(wireshark)
