/* The functions of a struct codec for 68-byte flits. */
#ifndef FLITSIM_CXL_WIRE_FLIT_CODEC_H
#define FLITSIM_CXL_WIRE_FLIT_CODEC_H

#include "base/codec.h"
#include "cxl/wire/message.h"

/* The variants: what a flit's own bits cannot tell. */
enum flit_kind {
    FLIT_DOWN = DOWN,
    FLIT_UP = UP,
    FLIT_ALL_DATA,
};

codec_decode_fn flitsim_flit_decode;
codec_draw_fn flitsim_flit_draw;

/* Sets the CRC, and the Valid of each message that has a field given, unless they are given too.
 * The flit has a protocol ID only if that is given. */
codec_encode_fn flitsim_flit_encode;

#endif
