/* A Gen-Z link: two ports that send each other whole packets, one at a time, on virtual channels
 * with credits. Channels take turns to enter a port's transmit buffer, which the wire drains in
 * order. An idle link has no timer set.
 *
 * A packet with a bad CRC is dropped, and its Requester sends it again; there is no link-level
 * retry. Credits come back after the link's delay, and take none of its bandwidth. */
#ifndef FLITSIM_GENZ_LINK_LINK_H
#define FLITSIM_GENZ_LINK_LINK_H

#include "genz/link/conveyor.h"
#include "genz/link/tap.h"
#include "sim/noise.h"

#define GENZ_TRANSMIT_BUFFER_BYTES 1024U

/* A part may hand over a packet this long before it is ready, so that one event serves several. */
#define GENZ_EARLY_PS (10 * NS)

enum genz_encoding {
    ENCODING_128B_130B,
    ENCODING_64B_66B,
};

/* Defaults and limits are in the scenario's key table. */
struct genz_link_config {
    enum genz_opclasses opclasses;
    uint64_t lanes;           /* 1 to 256 */
    uint64_t transfers_per_s; /* 1 to 128 x 10^9 */
    enum genz_encoding encoding;
    double bit_error_rate;
    uint64_t port_latency_ps; /* of each of the two ports: in and out together */
    uint64_t flight_time_ps;  /* one way */
    uint64_t vcs;             /* a power of two, 2 to 32; a packet takes its VC modulo this */
    uint64_t credits;         /* packets that a port can receive on each VC: 1 to 4096 */
};

/* Of what a port has sent. */
struct genz_port_stats {
    uint64_t packets;
    uint64_t bytes;
    uint64_t payload_bytes;
    uint64_t busy_ps;
    uint64_t control_ps; /* of that, with the Control class */
    uint64_t crc_errors;
    uint64_t expired;       /* packets whose Deadline ran out */
    uint64_t lost;          /* to the link going down */
    uint64_t credit_stalls; /* times that all its packets waited for a credit */
};

/* The part that a port belongs to. */
struct genz_port_user {
    void *part;
    const char *name;
    uint64_t delay_ps; /* that the part adds to each packet that it receives */
    void (*receive)(void *part, struct genz_parcel *parcel);
    void (*link_changed)(void *part);

    /* A hint of a packet that is on its way, or NULL. It changes no result. */
    void (*foresee)(void *owner, const struct genz_fields *fields);
    void *foreseer;
};

/* The sending side of a virtual channel. Credit n is free from `returns_ps[n % credits]` on. */
struct genz_channel {
    struct fifo queue;
    uint64_t *returns_ps;
    uint32_t next_taken;
    uint32_t next_returned;
    uint32_t in_use;
};

struct genz_port {
    struct genz_link *link;
    struct genz_port *peer;
    struct genz_port_user user;
    uint64_t tick_ps;              /* of Deadlines; the user keeps it current */
    struct genz_conveyor arriving; /* what its peer has sent, from the transmit buffer on */

    struct timer timer;
    uint64_t free_ps;    /* when its wire has drained the transmit buffer */
    uint32_t queued_vcs; /* a bit for each */
    unsigned last_vc;
    struct genz_channel *channels;
    struct noise noise;
    struct genz_port_stats stats;
};

struct genz_link {
    struct genz_fabric *fabric;
    struct clock *clock;
    const char *name;
    struct genz_link_config config;
    uint64_t word_time; /* of four bytes on the wire, in 1/65536 ps */
    uint64_t delay_ps;
    uint64_t buffer_ps; /* that the wire takes for a full transmit buffer */
    unsigned faults;    /* it is up while there are none */
    uint32_t epoch;     /* counts the times that it went down */
    struct genz_port ports[2];
    struct genz_taps *taps; /* or NULL */
};

/* It starts up. NULL when memory has run out. */
struct genz_link *flitsim_genz_link_new(struct genz_fabric *fabric, const char *name,
                                        const struct genz_link_config *config);

static inline bool flitsim_genz_link_is_up(const struct genz_link *link)
{
    return link->faults == 0;
}

/* What can keep a link down. */
enum genz_link_fault {
    FAULT_CUT = 1,
    FAULT_FIRST_END_ABSENT = 2,
    FAULT_SECOND_END_ABSENT = 4,
};

/* A link that goes down loses all that it holds. Both users hear of a change at once. */
void flitsim_genz_link_set_fault(struct genz_link *link, enum genz_link_fault fault, bool present);

/* Takes the parcel, which is ready now, or at its `aged_ps` if that is later. */
void flitsim_genz_port_send(struct genz_port *port, struct genz_parcel *parcel);

/* Reports credits that are missing. The simulation is at rest. */
void flitsim_genz_link_audit(const struct genz_link *link);

#endif
