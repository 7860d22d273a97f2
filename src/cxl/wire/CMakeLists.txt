target_sources(flitsim_core PRIVATE
    crc16.c
    flit_decode.c
    flit_encode.c
    flit_layout.c
    message.c
    slot.c
    unpacker.c)
