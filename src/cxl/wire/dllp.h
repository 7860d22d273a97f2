/* The data link layer packets of CXL.io, which are those of PCIe 5.0. One is held as a number whose
 * most significant byte goes first. */
#ifndef FLITSIM_CXL_WIRE_DLLP_H
#define FLITSIM_CXL_WIRE_DLLP_H

#include "base/bits.h"

#define DLLP_BYTES 6U /* with the CRC */

/* clang-format off */
#define DLLP_COMMON_FIELDS(X)                    \
    X(DLLP_TYPE,         "Type",        24,  8)
#define DLLP_ACK_FIELDS(X)                       \
    X(DLLP_SEQUENCE,     "Seq",          0, 12)
#define DLLP_CREDIT_FIELDS(X)                    \
    X(DLLP_HEADER_SCALE, "HdrScale",    22,  2)  \
    X(DLLP_HEADERS,      "HdrFC",       14,  8)  \
    X(DLLP_DATA_SCALE,   "DataScale",   12,  2)  \
    X(DLLP_DATA,         "DataFC",       0, 12)

enum dllp_field {
    DLLP_COMMON_FIELDS(FIELD_CONSTANT) DLLP_ACK_FIELDS(FIELD_CONSTANT)
    DLLP_CREDIT_FIELDS(FIELD_CONSTANT)

    /* The parts of the Type of a flow control packet. */
    DLLP_VC = FIELD(24, 3),
    DLLP_CLASS = FIELD(28, 2), /* an enum credit_class */
    DLLP_FLOW = FIELD(30, 2),  /* an enum flow_packet */
};
/* clang-format on */

enum dllp_type {
    DLLP_ACK = 0x00,
    DLLP_NAK = 0x10,
};

enum flow_packet {
    NO_FLOW_PACKET,
    INIT_FC1,
    UPDATE_FC,
    INIT_FC2,
};

void flitsim_dllp_pack(uint64_t dllp, uint8_t bytes[DLLP_BYTES]);

/* Returns whether the CRC is good. */
bool flitsim_dllp_unpack(const uint8_t bytes[DLLP_BYTES], uint64_t *dllp);

#endif
