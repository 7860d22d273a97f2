/* The compiler derives every table here from the two polynomials. */
#include "genz/wire/crc.h"

#include "base/bits.h"
#include "base/crc_table.h"

/* Reflected, and without their leading terms. */
#define PCRC_POLYNOMIAL 0x3D
#define ECRC_POLYNOMIAL 0xAF23DA

#define PCRC_ONES 0x3FU
#define ECRC_ONES 0xFFFFFFU

/* clang-format off */
#define SHIFT_PCRC(crc) ((crc) >> 1 ^ ((crc) & 1) * PCRC_POLYNOMIAL)
#define SHIFT_ECRC(crc) ((crc) >> 1 ^ ((crc) & 1) * ECRC_POLYNOMIAL)

/* What each bit alone leaves in the register. LEN goes in first, and so is shifted most. */
enum {
    VC_4  = SHIFT_PCRC(1),     VC_3  = SHIFT_PCRC(VC_4),  VC_2  = SHIFT_PCRC(VC_3),
    VC_1  = SHIFT_PCRC(VC_2),  VC_0  = SHIFT_PCRC(VC_1),  LEN_6 = SHIFT_PCRC(VC_0),
    LEN_5 = SHIFT_PCRC(LEN_6), LEN_4 = SHIFT_PCRC(LEN_5), LEN_3 = SHIFT_PCRC(LEN_4),
    LEN_2 = SHIFT_PCRC(LEN_3), LEN_1 = SHIFT_PCRC(LEN_2), LEN_0 = SHIFT_PCRC(LEN_1),
};

/* BITn_k is what bit k of a byte leaves in the register, when n more bytes follow. */
#define BITS_OF_BYTE(n, next)                                                 \
    BIT##n##_7 = SHIFT_ECRC(next),       BIT##n##_6 = SHIFT_ECRC(BIT##n##_7), \
    BIT##n##_5 = SHIFT_ECRC(BIT##n##_6), BIT##n##_4 = SHIFT_ECRC(BIT##n##_5), \
    BIT##n##_3 = SHIFT_ECRC(BIT##n##_4), BIT##n##_2 = SHIFT_ECRC(BIT##n##_3), \
    BIT##n##_1 = SHIFT_ECRC(BIT##n##_2), BIT##n##_0 = SHIFT_ECRC(BIT##n##_1)

enum {
    BITS_OF_BYTE(0, 1),      BITS_OF_BYTE(1, BIT0_0), BITS_OF_BYTE(2, BIT1_0),
    BITS_OF_BYTE(3, BIT2_0), BITS_OF_BYTE(4, BIT3_0), BITS_OF_BYTE(5, BIT4_0),
    BITS_OF_BYTE(6, BIT5_0), BITS_OF_BYTE(7, BIT6_0),
};
/* clang-format on */

static const uint8_t vc_crcs[] = { CRCS_32(VC, 0) };
static const uint8_t len_crcs[] = { CRCS_128(LEN, 0) };

/* By how many bytes follow a byte, and by its value. */
static const uint32_t byte_crcs[8][256] = { CRCS_OF_8_BYTES };

uint8_t flitsim_genz_pcrc(unsigned vc, unsigned len)
{
    assert(vc < COUNT_OF(vc_crcs) && len < COUNT_OF(len_crcs));

    /* To start from ones is to invert the first bits. */
    return (uint8_t)(len_crcs[len ^ PCRC_ONES] ^ vc_crcs[vc] ^ PCRC_ONES);
}

/* Takes the low `count` bytes of `input`: at least as many as the register has. */
static inline uint32_t take_slice(uint32_t crc, uint64_t input, unsigned count)
{
    uint32_t next = 0;

    input ^= crc;
#pragma GCC unroll 8
    for (unsigned byte = 0; byte < count; byte++)
        next ^= byte_crcs[count - 1 - byte][input >> 8 * byte & 0xFF];
    return next;
}

uint32_t flitsim_genz_ecrc(const uint8_t *bytes, size_t size_bytes)
{
    uint32_t crc = ECRC_ONES;
    size_t at = 0;

    for (; at + 8 <= size_bytes; at += 8)
        crc = take_slice(crc, flitsim_load_le64(bytes + at), 8);
    if (at + 4 <= size_bytes) {
        crc = take_slice(crc, flitsim_load_le32(bytes + at), 4);
        at += 4;
    }
    for (; at < size_bytes; at++)
        crc = crc >> 8 ^ byte_crcs[0][(crc ^ bytes[at]) & 0xFF];
    return crc ^ ECRC_ONES;
}
