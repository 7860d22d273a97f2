#include "cxl/wire/dllp.h"

#define REFLECTED_POLYNOMIAL 0xD008U /* of 100Bh */

static unsigned crc_of(const uint8_t *bytes)
{
    uint32_t bits = flitsim_load_le32(bytes);
    unsigned crc = UINT16_MAX;

    for (unsigned i = 0; i < 32; i++)
        crc = crc >> 1 ^ ((crc ^ bits >> i) & 1) * REFLECTED_POLYNOMIAL;
    return crc ^ UINT16_MAX;
}

void flitsim_dllp_pack(uint64_t dllp, uint8_t bytes[DLLP_BYTES])
{
    flitsim_store_le32(bytes, __builtin_bswap32((uint32_t)dllp));

    unsigned crc = crc_of(bytes);

    bytes[4] = (uint8_t)crc;
    bytes[5] = (uint8_t)(crc >> 8);
}

bool flitsim_dllp_unpack(const uint8_t bytes[DLLP_BYTES], uint64_t *dllp)
{
    *dllp = __builtin_bswap32(flitsim_load_le32(bytes));
    return crc_of(bytes) == (bytes[4] | (unsigned)bytes[5] << 8);
}
