/* A Gen-Z switch. It relays a packet by the tables of the interface that it came by, and reads only
 * its common header. A packet keeps its receive buffer until it leaves. */
#ifndef FLITSIM_GENZ_SWITCH_SWITCH_H
#define FLITSIM_GENZ_SWITCH_SWITCH_H

#include "genz/component/component.h"

struct genz_switch {
    struct genz_component *component;
    uint64_t relayed;
    uint64_t relayed_to_subnets; /* those of them that went by an MPRT */
};

/* The component's links are plugged in. `latency_ps` is from a packet's last bit in to its first
 * bit out, beside the ports' own. NULL when memory has run out. */
struct genz_switch *flitsim_genz_switch_new(struct genz_component *component, uint64_t latency_ps);

/* The interface that its tables give for a packet; NULL if none, or if `ingress` is no switch's. */
struct genz_interface *flitsim_genz_switch_egress(const struct genz_interface *ingress,
                                                  const struct genz_fields *fields);

#endif
