target_sources(flitsim_core PRIVATE
    causes.c
    crc.c
    ids.c
    image.c
    opcodes.c
    packet.c
    packet_decode.c
    packet_encode.c
    reasons.c)
