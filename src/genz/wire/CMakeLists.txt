target_sources(flitsim_core PRIVATE
    causes.c
    crc.c
    ids.c
    packet.c
    reasons.c)
