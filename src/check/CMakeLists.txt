target_sources(flitsim_core PRIVATE
    analyser.c
    checker.c
    findings.c
    notes.c
    read/blocks.c
    read/file.c
    read/flit_line.c
    read/hex_flits.c
    read/pcapng.c
    rule_sets.c
    sighting.c)
