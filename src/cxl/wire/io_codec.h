/* The functions of a struct codec for the packets of CXL.io and of the ARB/MUX. They have no
 * variants. */
#ifndef FLITSIM_CXL_WIRE_IO_CODEC_H
#define FLITSIM_CXL_WIRE_IO_CODEC_H

#include "base/codec_walk.h"

/* A TLP alone; between its sequence number and its LCRC; or from its STP token on. */
codec_decode_fn flitsim_tlp_decode;
codec_encode_fn flitsim_tlp_encode;

/* A DLLP with its CRC, and perhaps its SDP token. */
codec_decode_fn flitsim_dllp_decode;
codec_encode_fn flitsim_dllp_encode;

/* An ALMP alone; its four copies; or their flit, perhaps with its protocol ID. */
codec_decode_fn flitsim_almp_decode;
codec_encode_fn flitsim_almp_encode;

/* "Ack" or "UpdateFC-P", of whichever VC; NULL for a reserved Type. */
const char *flitsim_dllp_name(uint64_t dllp);

/* The names of a field's values; or NULL. */
const struct value_names *flitsim_dllp_value_names(unsigned field);
const struct value_names *flitsim_almp_value_names(unsigned field);

#endif
