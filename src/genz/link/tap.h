/* Where instruments sit on a Gen-Z link. A link that has any gets another timer function, so the
 * plain path knows nothing of them. */
#ifndef FLITSIM_GENZ_LINK_TAP_H
#define FLITSIM_GENZ_LINK_TAP_H

#include "base/common.h"

struct genz_link;
struct genz_parcel;

/* A packet between two ports. */
struct genz_wire_packet {
    unsigned side;    /* of the port that sent it: 0 is down, and 1 is up */
    uint64_t sent_ps; /* when it began to leave */
    size_t size_bytes;
    const uint8_t *bytes; /* with their errors; NULL if it is point-to-point, or misshapen */
    const struct genz_parcel *parcel; /* which is `doomed` if its CRC is bad */
};

/* An instrument, in a fabric that runs on bytes. */
struct genz_tap {
    /* As the receiver takes it. */
    void (*packet)(struct genz_tap *tap, const struct genz_wire_packet *packet);
    void (*state)(struct genz_tap *tap, bool is_up);
    struct genz_tap *next;
};

/* Before time moves. False when memory has run out. */
bool flitsim_genz_link_tap(struct genz_link *link, struct genz_tap *tap);

#endif
