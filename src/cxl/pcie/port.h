/* One end of CXL.io, or of a plain PCIe link: its queues in PCIe's order, its credits, and its data
 * link layer with Ack, Nak and replay. It always makes and reads real bytes. An idle port has no
 * timer set.
 *
 * Not modelled: a second virtual channel; the exchange of features, since every port scales its
 * credits; the periodic UpdateFC, but for one that follows a lost packet. */
#ifndef FLITSIM_CXL_PCIE_PORT_H
#define FLITSIM_CXL_PCIE_PORT_H

#include "base/fifo.h"
#include "base/pool.h"
#include "base/random.h"
#include "base/text.h"
#include "cxl/pcie/flow_control.h"
#include "cxl/pcie/ordering.h"
#include "cxl/wire/framing.h"
#include "cxl/wire/io_errors.h"
#include "cxl/wire/message.h"
#include "sim/journey.h"
#include "sim/sim.h"

/* A TLP on its way. The far port makes a new parcel from the bytes, and copies only the journey. */
struct io_parcel {
    struct fifo_node node;
    uint64_t ready_ps;
    uint64_t serial; /* for whoever holds it */
    uint64_t offset; /* of a memory request that has arrived, in the range that claims it */
    uint32_t epoch;  /* of the port that received it */
    struct io_port *relayed_from; /* that port, while a switch sends it on; else NULL */

    /* If not NULL, it hears when the far port has acknowledged the TLP, or the link has gone down
     * without that. The parcel is freed afterwards. A port that `relays` moves it, with the owner,
     * to the parcel that it receives, so that it is heard from the end of the TLP's way. */
    void (*settled)(struct io_parcel *parcel, bool acknowledged);
    void *owner;

    struct journey journey;
    struct tlp tlp;
};

/* The part above a port. */
struct io_user {
    void *part;
    const char *name;

    /* Takes over the parcel, which holds its credits until flitsim_io_release(). */
    void (*receive)(void *part, struct io_parcel *parcel);
    /* The data link has become active, or has stopped being so. */
    void (*link_changed)(void *part, bool active);
    /* `header` is that of the TLP at fault, or NULL. */
    void (*error)(void *part, enum io_error error, const struct tlp_header *header);
};

/* What lies below a port, and carries its stream. */
struct io_carrier {
    void *link;
    void (*wake)(void *link); /* flitsim_io_ready_ps() may have come nearer */
    void (*retrain)(void *link);
};

/* Stands between a port and its part, for a flaw or a fault. A function may be NULL. It may change
 * the parcel, and returns whether that goes on. */
struct io_filter {
    bool (*inbound)(struct io_filter *filter, struct io_parcel *parcel);
    bool (*outbound)(struct io_filter *filter, struct io_parcel *parcel);
    struct io_filter *next;
};

struct io_port_setup {
    struct sim *sim;
    struct pool *parcels;
    enum direction direction; /* of what it sends */
    struct io_port *peer;     /* only for what observers note, and to spare idle events */
    struct io_carrier carrier;
    uint64_t header_credits;
    uint64_t reorder_ps; /* the most by which a non-posted request is held back */
    struct random random;
};

/* Of what a port has sent. */
struct io_stats {
    uint64_t tlps[CREDIT_CLASSES];
    uint64_t payload_bytes;
    uint64_t dllps;
    uint64_t retries; /* how often it went back, for a Nak or a time-out */
    uint64_t replayed_tlps;
    uint64_t crc_errors; /* that the peer found, in TLPs, DLLPs and framing */
    uint64_t passes;     /* TLPs that left before an earlier one */
    uint64_t credit_stalls;
};

enum io_phase {
    IO_DOWN,
    IO_INIT1,
    IO_INIT2,
    IO_ACTIVE,
};

#define MOST_UNACKNOWLEDGED (SEQUENCE_NUMBERS / 2 - 1)

struct io_port {
    struct io_port_setup setup;
    struct io_user user;
    struct io_filter *filters;
    const struct order_table *order;
    bool relays; /* it is a switch's */
    struct io_stats stats;

    enum io_phase phase;
    uint32_t epoch;         /* counts the times that the link went down */
    uint64_t dllp_delay_ps; /* for which an Ack or an UpdateFC waits for more to say */
    uint64_t replay_ps;
    struct flow_control flow;

    /* DLLPs: when each is due, or NEVER. */
    uint64_t ack_due_ps;
    uint64_t flow_due_ps[CREDIT_CLASSES];
    bool nak_due;
    bool spoils_update; /* the next UpdateFC, on purpose */

    /* TLPs to send. The counts run on; their low bits are sequence numbers. */
    uint64_t turn_ps; /* from when one of the queues can send, as things stand; or NEVER */
    struct fifo queues[CREDIT_CLASSES];
    uint64_t queued;
    uint64_t acknowledged;
    uint64_t next_sent; /* below `numbered` during a replay */
    uint64_t numbered;
    unsigned replays; /* without progress */
    uint64_t replay_due_ps;
    struct timer replay_timer;

    /* The packet that is going out. */
    size_t sent_bytes;
    size_t packet_bytes;
    uint64_t bad_lcrcs; /* how many of the next TLPs get one, on purpose */
    bool ends_on_tlp;   /* the stream so far; then it must go on */

    /* TLPs received. */
    unsigned next_expected;
    bool nak_sent;

    uint8_t packet[FRAMED_TLP_MOST_BYTES];
    struct deframer deframer;
    struct io_parcel *unacknowledged[MOST_UNACKNOWLEDGED + 1];
};

/* `port` is zeroed. It starts down. */
void flitsim_io_port_init(struct io_port *port, const struct io_port_setup *setup);

/* For its user (port.c) */

/* With a journey that begins now. NULL when memory has run out, which halts the simulation. */
struct io_parcel *flitsim_io_parcel_new(struct io_port *port, struct tlp_header header);

static inline void flitsim_io_parcel_free(struct io_port *port, struct io_parcel *parcel)
{
    flitsim_pool_give(port->setup.parcels, parcel);
}

/* Takes over the parcel, and sends it no sooner than `ready_ps`, which is not in the past. The data
 * link is active. The part bounds how many it has queued. */
void flitsim_io_send(struct io_port *port, struct io_parcel *parcel, uint64_t ready_ps);

/* The same for a parcel that another port has received. It keeps its credits there until it is
 * settled here. */
void flitsim_io_relay(struct io_port *from, struct io_port *to, struct io_parcel *parcel,
                      uint64_t ready_ps);

/* Tells the owner of a parcel that was to be sent, and frees it. */
void flitsim_io_settle(struct io_port *port, struct io_parcel *parcel, bool acknowledged);

/* Gives back the credits of a received parcel, and frees it. If it has an owner, that hears that
 * it is lost. */
void flitsim_io_release(struct io_port *port, struct io_parcel *parcel);

/* Whether a received parcel came before the link last went down. */
static inline bool flitsim_io_is_stale(const struct io_port *port, const struct io_parcel *parcel)
{
    return parcel->epoch != port->epoch;
}

static inline void flitsim_io_add_filter(struct io_port *port, struct io_filter *filter)
{
    filter->next = port->filters;
    port->filters = filter;
}

/* For an inbound filter that observes: its TLP as the peer still keeps it, with a journey that ends
 * when it first began to leave; or NULL (receive.c). */
const struct io_parcel *flitsim_io_as_sent(const struct io_port *port);

/* Sends an UpdateFC that grants more credits than PCIe allows, and then a good one. */
void flitsim_io_spoil_update(struct io_port *port);

/* Adds a clause for each queue whose TLPs cannot go. */
void flitsim_io_describe_waits(const struct io_port *port, struct text *text);

/* Once nothing moves any more: reports credits that have not come back. */
void flitsim_io_audit(const struct io_port *port);

/* For its carrier */

struct io_timing {
    uint64_t piece_ps;   /* that a piece of the stream takes on the wire */
    uint64_t latency_ps; /* until the peer has it */
    uint64_t transfers_per_s;
};

/* The carrier has come up; or it is back from Recovery, which lost what was on the wire. */
void flitsim_io_start(struct io_port *port, const struct io_timing *timing);

/* It carries nothing for a while, so that no time-out runs. */
void flitsim_io_pause(struct io_port *port);

/* It has gone down, and all that the port holds is lost. */
void flitsim_io_stop(struct io_port *port);

/* Whether it has nothing to send, now or later, and waits for no Ack. */
bool flitsim_io_is_idle(const struct io_port *port);

/* From when it has something to send, or NEVER (transmit.c). */
uint64_t flitsim_io_ready_ps(const struct io_port *port);

/* Makes the next piece of its stream (transmit.c). */
void flitsim_io_fill(struct io_port *port, uint8_t piece[IO_PIECE_BYTES]);

/* Takes the next piece of the peer's (receive.c). */
void flitsim_io_take(struct io_port *port, const uint8_t piece[IO_PIECE_BYTES]);

#endif
