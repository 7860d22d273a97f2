target_sources(flitsim_core PRIVATE
    almp_codec.c
    atomic_op.c
    ats.c
    crc16.c
    dllp.c
    dllp_codec.c
    flit_decode.c
    flit_encode.c
    flit_layout.c
    framing.c
    mac_epoch.c
    message.c
    slot.c
    tlp.c
    tlp_codec.c
    tlp_fields.c
    unpacker.c)
