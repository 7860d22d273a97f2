/* One end of a link: all that a part sees of the rest of the fabric. */
#ifndef FLITSIM_CXL_LINK_PORT_H
#define FLITSIM_CXL_LINK_PORT_H

#include "base/pool.h"
#include "cxl/link/arbmux.h"
#include "cxl/link/control.h"
#include "cxl/link/ide.h"
#include "cxl/link/packer.h"
#include "cxl/link/retry.h"
#include "cxl/link/tap.h"
#include "cxl/pcie/port.h"
#include "cxl/wire/unpacker.h"
#include "sim/noise.h"
#include "sim/sim.h"

/* The part behind a port. Only `receive` is required. */
struct port_user {
    void *part;
    const char *name;

    /* Takes over the parcel, which occupies a buffer until flitsim_port_release(). */
    void (*receive)(void *part, struct parcel *parcel);
    /* A flit has left while `report_sent` was set. */
    void (*sent)(void *part);
    /* CXL.cache and CXL.mem have come up with all their credits; or have gone down and lost what
     * was on its way, or the link has trained without them. While they are down, what the part
     * sends is lost, and it makes no difference what it releases. */
    void (*link_changed)(void *part, bool up);
    /* The peer has queued this message. Only for prefetching: it must change no result. */
    void (*foresee)(void *part, const struct message *message);
    /* Likewise, twice for a parcel that is about to arrive. It may hold anything by now. */
    void (*await)(void *part, const struct parcel *parcel, bool is_near);
};

/* Stands between a port and its part, and may change or swallow what passes. Each function may be
 * NULL, and returns whether the parcel goes on. */
struct port_filter {
    bool (*inbound)(struct port_filter *filter, struct parcel *parcel);
    bool (*outbound)(struct port_filter *filter, struct parcel *parcel);
    void (*inbound_control)(struct port_filter *filter, uint64_t slot[2]);
    /* Takes over what has passed every `inbound`, and gives it to the part later. */
    void (*hold)(struct port_filter *filter, struct parcel *parcel);
    struct port_filter *next;
};

/* Of the flits that a port sends. */
struct flit_stats {
    uint64_t flits; /* of all kinds but NULL; on a PCIe link, pieces of 64 bytes */
    uint64_t io_flits;
    uint64_t almp_flits;
    uint64_t id_errors;
    uint64_t timed_flits; /* how many of them `time` holds */
    uint64_t time;        /* on the grid */

    /* Of CXL.cache and CXL.mem. */
    uint64_t control_flits;
    uint64_t replayed_flits;
    uint64_t crc_errors;          /* that the peer found in them */
    uint64_t retries;             /* replays that the peer asked for and got */
    uint64_t retry_buffer_stalls; /* flits that left it too full for more messages */
};

static inline uint64_t flitsim_cachemem_flits(const struct flit_stats *stats)
{
    return stats->flits - stats->io_flits - stats->almp_flits;
}

enum port_phase {
    PORT_LISTENING, /* for a first good flit */
    PORT_ANNOUNCING,
    PORT_RUNNING, /* its INIT.Param has gone */
};

/* What a port has yet to do in Configuration.Idle or Recovery.Idle. */
struct idle_exchange {
    uint8_t nulls_to_hear; /* in a row */
    uint8_t nulls_to_send; /* once it has heard one */
    bool has_heard;
};

struct port {
    struct link *link;
    struct port *peer;
    struct sim *sim;
    struct fabric *fabric;
    enum direction direction; /* of what it sends */
    struct port_user user;
    struct port_filter *filters;
    bool report_sent;

    enum port_phase phase;
    bool peer_announced;
    uint64_t llcrd_due_ps; /* NEVER while the timer for that does not run */

    struct credits credits;
    struct retry retry;
    struct packer packer;
    struct flit_stats stats;

    struct noise noise;
    struct unpacker unpacker; /* only on a link that runs on bytes */

    bool closed;                      /* CXL.cache and CXL.mem are down */
    uint64_t epoch;                   /* counts the times that they went down */
    struct flit_record *retry_buffer; /* whether `retry` uses it yet or not */

    struct ltssm ltssm;
    struct arbmux mux;
    struct noise id_noise;
    uint64_t faults[LINK_FAULTS]; /* still to be made */
    bool has_faults;
    struct idle_exchange idle;
    bool takes_any_rate; /* in CXL mode, as only an exerciser may */
    uint16_t crc_damage; /* the bits that BAD_CRC flips, if software has chosen them */

    struct io_port *io;
    struct port_owner owner;
    struct ide *ide; /* or NULL */
    struct wire_filter *wire_filters;
};

/* Takes over the parcel, and sends it no sooner than `ready_ps`, which is not in the past. The
 * part bounds how many it has queued. */
void flitsim_port_send(struct port *port, struct parcel *parcel, uint64_t ready_ps);

/* The parcels that were sent and are not yet in a flit. */
static inline uint64_t flitsim_port_queued(const struct port *port)
{
    return port->packer.queued;
}

/* Those of one channel. */
static inline uint32_t flitsim_port_queued_on(const struct port *port, enum channel channel)
{
    return flitsim_queue_unpacked(&port->packer.queues[channel]);
}

/* For an inbound filter: when the flit with its message's header first began to leave the peer. */
static inline uint64_t flitsim_port_sent_ps(const struct port *port, enum channel channel)
{
    return port->peer->packer.queues[channel].delivered[-1].packed_ps;
}

/* Frees the buffer of one received message, so that its credit goes back. */
void flitsim_port_release(struct port *port, enum channel channel);

static inline void flitsim_port_notify(const struct port *port, enum port_notice notice)
{
    if (port->owner.notice != NULL)
        port->owner.notice(port->owner.registers, notice);
}

static inline void flitsim_port_add_filter(struct port *port, struct port_filter *filter)
{
    filter->next = port->filters;
    port->filters = filter;
}

void flitsim_port_add_wire_filter(struct port *port, struct wire_filter *filter);

#endif
