/* Where an instrument sits on the wires of a link that runs on bytes. It changes nothing. */
#ifndef FLITSIM_CXL_LINK_TAP_H
#define FLITSIM_CXL_LINK_TAP_H

#include "cxl/link/protocol_id.h"
#include "cxl/link/training.h"
#include "cxl/wire/message.h"

struct link;

struct link_tap {
    /* As it arrives, with its errors. On a PCIe link `id` is NULL, and it is 64 bytes of the
     * stream.
     */
    void (*flit)(struct link_tap *tap, enum direction direction, const uint8_t *id,
                 const uint8_t *bytes);
    void (*ordered_set)(struct link_tap *tap, enum direction direction,
                        const struct ordered_set *set);
    void (*state)(struct link_tap *tap, enum ltssm_state state);
};

/* Before time moves. */
void flitsim_link_tap(struct link *link, struct link_tap *tap);

#endif
