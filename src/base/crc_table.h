/* Tables of CRCs that the compiler works out.
 *
 * CRCS_256(B, 0) lists the CRCs of all 256 values of a byte, given constants B_0 to B_7 that are
 * the CRCs of its single bits. A CRC is linear, so each further bit doubles a table: once without
 * its CRC, once with. */
#ifndef FLITSIM_BASE_CRC_TABLE_H
#define FLITSIM_BASE_CRC_TABLE_H

/* clang-format off */
#define CRCS_2(bit, crc)   (crc),              (crc) ^ bit##_0
#define CRCS_4(bit, crc)   CRCS_2(bit, crc),   CRCS_2(bit, (crc) ^ bit##_1)
#define CRCS_8(bit, crc)   CRCS_4(bit, crc),   CRCS_4(bit, (crc) ^ bit##_2)
#define CRCS_16(bit, crc)  CRCS_8(bit, crc),   CRCS_8(bit, (crc) ^ bit##_3)
#define CRCS_32(bit, crc)  CRCS_16(bit, crc),  CRCS_16(bit, (crc) ^ bit##_4)
#define CRCS_64(bit, crc)  CRCS_32(bit, crc),  CRCS_32(bit, (crc) ^ bit##_5)
#define CRCS_128(bit, crc) CRCS_64(bit, crc),  CRCS_64(bit, (crc) ^ bit##_6)
#define CRCS_256(bit, crc) CRCS_128(bit, crc), CRCS_128(bit, (crc) ^ bit##_7)

/* For slicing by 8: a table for each byte of a word, from BIT0_0 to BIT7_7. */
#define CRCS_OF_8_BYTES                                                                         \
    { CRCS_256(BIT0, 0) }, { CRCS_256(BIT1, 0) }, { CRCS_256(BIT2, 0) }, { CRCS_256(BIT3, 0) }, \
    { CRCS_256(BIT4, 0) }, { CRCS_256(BIT5, 0) }, { CRCS_256(BIT6, 0) }, { CRCS_256(BIT7, 0) }
/* clang-format on */

#endif
