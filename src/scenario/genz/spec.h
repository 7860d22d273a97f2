/* What a scenario says of its Gen-Z components, links and events. */
#ifndef FLITSIM_SCENARIO_GENZ_SPEC_H
#define FLITSIM_SCENARIO_GENZ_SPEC_H

#include "genz/component/events.h"
#include "genz/endpoint/config.h"
#include "genz/link/link.h"
#include "genz/manager/config.h"
#include "scenario/entry.h"

/* A serial number is the component's index plus one. */
static inline uint64_t flitsim_serial_of(size_t component)
{
    return component + 1;
}

struct genz_spec {
    struct genz_component_config component;
    struct genz_wishes wishes;
    size_t *links; /* by interface: its link in `genz_links`, or NO_INDEX */
    size_t link_count;
    size_t fabric; /* the first of the components that explicit links join it with, or itself */
    size_t
        island; /* the first of the switches that links between switches join it with, or itself */

    /* Of a requester. */
    struct genz_requester_config requester;
    const size_t *regions; /* that its workloads use, in rising order */
    size_t region_count;

    /* Of a memory. */
    struct genz_memory_config memory;
    const uint64_t *poisoned;
    size_t poisoned_count;

    /* Of a switch. */
    uint64_t relay_latency_ps;

    /* Of a manager, and of the requester that stands in where a fabric has none. */
    bool manages;
    struct genz_manager_config manager;
};

/* Which of a component's slots holds a vendor class; or NO_INDEX. */
size_t flitsim_vendor_slot(const struct genz_spec *genz, struct uuid class);

struct genz_end {
    size_t component; /* in `components` */
    size_t interface;
};

/* `down` is from the first end to the second. */
struct genz_link_spec {
    struct entry entry;
    struct genz_end ends[2];
    struct genz_link_config config;
};

/* Each verb has only some of these. */
struct genz_event_spec {
    struct genz_occurrence occurrence; /* without its culprit, whose GCID only the run knows */
    size_t culprit;                    /* in `components`, or NO_INDEX */
    uint64_t reason;
    uint64_t count;
    uint64_t address;
    unsigned packets; /* the enum genz_sort that is lost */
    uint64_t port;
    const uint8_t *packet;
    size_t packet_bytes;
};

#endif
