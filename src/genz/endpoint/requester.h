/* A Gen-Z requester: a processor whose loads and stores go to its own memory, or as requests to the
 * memories in its windows. */
#ifndef FLITSIM_GENZ_ENDPOINT_REQUESTER_H
#define FLITSIM_GENZ_ENDPOINT_REQUESTER_H

#include "genz/component/component.h"
#include "genz/endpoint/config.h"
#include "media/local_memory.h"
#include "sim/decoder.h"
#include "sim/line_order.h"

/* One of the memories of a window. */
struct genz_way {
    const char *name;
    struct genz_interface *p2p; /* the point-to-point link to it; or NULL, and then ... */
    size_t target;              /* ... its row in the requester's list of targets */
    bool slow;                  /* its media is not of low latency */
};

/* A window without ways is the requester's own memory. */
struct genz_window {
    struct decoder decoder;
    const struct genz_way *ways;
};

/* A way in for accesses, which says what class carries them. */
struct genz_gate {
    struct memory memory;
    struct genz_requester *requester;
    uint8_t slot; /* of the vendor class; or NO_SLOT */
};

#define NO_SLOT UINT8_MAX

struct genz_requester_stats {
    uint64_t longest_wait_ps; /* from a request's first transmission to its answer */
    uint64_t held_writes;     /* that kept their line, since a copy might still arrive */
    uint64_t unsent;          /* accesses that failed for want of a GCID or a label */
};

struct genz_requester {
    struct genz_component *component;
    const struct genz_requester_config *config;
    struct genz_gate core64;
    struct genz_gate vendor[GENZ_VENDOR_CLASSES]; /* by slot; they serve a P2P vendor link alike */

    const struct genz_window *windows;
    size_t window_count;
    struct local_memory *local; /* NULL if no window leads there */

    struct fifo leaving; /* accesses, in the order in which they are due */
    struct timer timer;
    struct pool transfers;
    struct pool holds;
    bool *missed; /* for each target: it has been signalled as unreachable */
    struct genz_requester_stats stats;
    struct line_order order;
};

/* The windows are in order of address, and cover every access that will come. They and `config`
 * outlive the requester. NULL when memory has run out. */
struct genz_requester *flitsim_genz_requester_new(struct genz_component *component,
                                                  const struct genz_requester_config *config,
                                                  const struct genz_window *windows, size_t count);

/* For observers: the access that a request on its way serves; or NULL, if it serves none by now. */
const struct access *flitsim_genz_access_of(const struct genz_requester *requester,
                                            const struct genz_parcel *parcel);

/* For a struct locator. */
const char *flitsim_genz_part_at(const void *requester, uint64_t address);

#endif
