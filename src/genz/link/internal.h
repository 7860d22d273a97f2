/* What the files of this folder share. */
#ifndef FLITSIM_GENZ_LINK_INTERNAL_H
#define FLITSIM_GENZ_LINK_INTERNAL_H

#include "genz/link/link.h"

#define WORD_TIME_SHIFT 16

static inline uint64_t flitsim_genz_wire_ps(const struct genz_link *link, size_t words)
{
    return (words * link->word_time + (1U << (WORD_TIME_SHIFT - 1))) >> WORD_TIME_SHIFT;
}

/* A port's timer: its wire is free, a credit is back or a packet has expired. */
void flitsim_genz_port_wake(struct timer *timer);

/* The timer of a port's conveyor. */
void flitsim_genz_port_arrive(struct timer *timer);

/* For a link with taps: a port has put a packet last into its transmit buffer, whose `bytes` may
 * be NULL; and the link has gone down or come up. */
void flitsim_genz_tap_send(struct genz_port *port, const struct genz_parcel *parcel,
                           const uint8_t *bytes, size_t size_bytes);
void flitsim_genz_tap_tell_state(struct genz_link *link);

#endif
