#include "genz/wire/ids.h"

#include <stdio.h>

const struct uuid flitsim_genz_z_uuid = { { 0x48, 0x13, 0xEA, 0x5F, 0x07, 0x4E, 0x4B, 0xE2, 0xA3,
                                            0x55, 0xA3, 0x54, 0x14, 0x5C, 0x99, 0x27 } };

struct gcid_text flitsim_genz_gcid_format(uint32_t gcid)
{
    struct gcid_text out = { "none" };

    if (gcid != GENZ_NO_GCID) {
        snprintf(out.text, sizeof(out.text), "%04x:%03x", flitsim_genz_sid_of(gcid),
                 gcid % GENZ_CIDS);
    }
    return out;
}
