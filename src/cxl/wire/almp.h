/* The packets by which two ARB/MUXes agree on the states of their virtual links (CXL 2.0 section
 * 5.2). One is held as a number whose least significant byte goes first. */
#ifndef FLITSIM_CXL_WIRE_ALMP_H
#define FLITSIM_CXL_WIRE_ALMP_H

#include "base/bits.h"

#define ALMP_BYTES 4U
#define ALMP_COPIES 4U /* at the start of its flit, which has no CRC; the rest is zero */

/* clang-format off */
#define ALMP_FIELDS(X)                   \
    X(ALMP_MESSAGE, "Message",  8, 8)    \
    X(ALMP_STATE,   "State",   16, 4)    \
    X(ALMP_REQUEST, "Request", 23, 1)    \
    X(ALMP_VLSM,    "vLSM",    24, 4)

enum almp_field { ALMP_FIELDS(FIELD_CONSTANT) };
/* clang-format on */

#define ALMP_ABOUT_VLSM 8U /* the only Message */

enum almp_vlsm {
    VLSM_IO = 1,
    VLSM_CACHEMEM = 2,
};

enum almp_state {
    VLSM_RESET = 0,
    VLSM_ACTIVE = 1,
    VLSM_DEEPEST = 3,
    VLSM_L1_0 = 4,
    VLSM_L1_1 = 5,
    VLSM_L1_2 = 6,
    VLSM_L1_3 = 7,
    VLSM_L2 = 8,
    VLSM_RETRAIN = 11,
};

static inline uint64_t flitsim_almp(enum almp_vlsm vlsm, bool request, enum almp_state state)
{
    uint64_t almp = 0;

    flitsim_bits_set(&almp, ALMP_MESSAGE, ALMP_ABOUT_VLSM);
    flitsim_bits_set(&almp, ALMP_STATE, state);
    flitsim_bits_set(&almp, ALMP_REQUEST, request);
    flitsim_bits_set(&almp, ALMP_VLSM, vlsm);
    return almp;
}

static inline void flitsim_almp_pack(uint64_t almp, uint8_t bytes[ALMP_COPIES * ALMP_BYTES])
{
    for (size_t copy = 0; copy < ALMP_COPIES; copy++)
        flitsim_store_le32(bytes + copy * ALMP_BYTES, (uint32_t)almp);
}

/* Returns whether the copies agree. */
static inline bool flitsim_almp_unpack(const uint8_t bytes[ALMP_COPIES * ALMP_BYTES],
                                       uint64_t *almp)
{
    *almp = flitsim_load_le32(bytes);
    return memcmp(bytes, bytes + ALMP_BYTES, (size_t)(ALMP_COPIES - 1) * ALMP_BYTES) == 0;
}

#endif
