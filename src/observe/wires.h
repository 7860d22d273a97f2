/* Listens to the links of a system, of either fabric. Each link has one number: first come those
 * of CXL and PCIe, as in `links` of the scenario, and then those of `genz_links`. */
#ifndef FLITSIM_OBSERVE_WIRES_H
#define FLITSIM_OBSERVE_WIRES_H

#include "scenario/system.h"

/* What a scenario says of a link of any kind. */
struct wire_spec {
    const struct entry *entry;
    const struct component_spec *ends[DIRECTION_COUNT]; /* by the way that they send */
    const struct link_spec *cxl;                        /* one of these two is NULL */
    const struct genz_link_spec *genz;
};

static inline size_t flitsim_wire_count(const struct scenario *scenario)
{
    return scenario->link_count + scenario->genz_link_count;
}

struct wire_spec flitsim_wire_spec(const struct scenario *scenario, size_t link);

/* Copies a flit with its protocol ID, or a piece of a PCIe stream. Gives the size. */
size_t flitsim_wire_flit_bytes(const struct wire_flit *flit,
                               uint8_t bytes[PROTOCOL_ID_BYTES + FLIT_BYTES]);

/* Each function may be NULL. It is called at the time of what it tells. */
struct wire_listener {
    void (*flit)(struct wire_listener *listener, size_t link, const struct wire_flit *flit);
    void (*packet)(struct wire_listener *listener, size_t link,
                   const struct genz_wire_packet *packet);

    /* A CXL or PCIe link starts in Detect. A Gen-Z link starts in L0, and is in Detect while it
     * is down. */
    void (*state)(struct wire_listener *listener, size_t link, enum ltssm_state state);
};

/* Before time moves, in a system that runs on bytes. `chosen` has a flag for each link, or is NULL
 * for all. False when memory has run out. */
bool flitsim_wires_listen(struct system *system, const bool *chosen,
                          struct wire_listener *listener);

#endif
