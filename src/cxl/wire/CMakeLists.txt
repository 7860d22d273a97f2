target_sources(flitsim_core PRIVATE
    atomic_op.c
    ats.c
    crc16.c
    dllp.c
    flit_decode.c
    flit_encode.c
    flit_layout.c
    framing.c
    message.c
    slot.c
    tlp.c
    unpacker.c)
