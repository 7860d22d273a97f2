/* The functions of a struct codec for explicit Gen-Z packets. There is one variant. */
#ifndef FLITSIM_GENZ_WIRE_PACKET_CODEC_H
#define FLITSIM_GENZ_WIRE_PACKET_CODEC_H

#include "base/codec.h"

/* A LEN that is not the packet's size counts as a bad CRC. */
codec_decode_fn flitsim_genz_decode;

/* Sets LEN, PadCNT, the CRCs and the flags that announce optional parts, unless they are given. */
codec_encode_fn flitsim_genz_encode;

#endif
