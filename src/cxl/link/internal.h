/* What the link, its transmitters and its receivers need of each other. */
#ifndef FLITSIM_CXL_LINK_INTERNAL_H
#define FLITSIM_CXL_LINK_INTERNAL_H

#include "cxl/link/link.h"

/* The specification's defaults for forcing an LLCRD flit. */
#define LLCRD_ACK_THRESHOLD 16U
#define LLCRD_TIMER_FLITS 32U

/* The retry buffer never fills, its last entry but one goes only to a flit that acknowledges, and
 * a protocol flit can bring four all-data flits that nothing may interrupt. */
#define ROOM_FOR_ACK 2U
#define ROOM_FOR_CONTROL 3U
#define ROOM_FOR_MESSAGES (ROOM_FOR_CONTROL + 4U)

typedef void timer_fn(struct timer *timer);

/* The functions for the two timers of a link with this shape. */
timer_fn *flitsim_transmit_for(struct shape shape);
timer_fn *flitsim_receive_for(const struct link *link);

/* Defines `chooser`, which gives a timer function that calls `body(link, its shape)`. The timer is
 * the link's `member`. There is a copy of `body` for each common shape, and one for the rest. */
#define SPECIALIZED_TIMERS(chooser, body, member)                                                 \
    ALL_INLINED static void on_mem(struct timer *timer)                                           \
    {                                                                                             \
        body(CONTAINER_OF(timer, struct link, member), (struct shape){ DOWN, CXL_MEM, false });   \
    }                                                                                             \
    ALL_INLINED static void on_mem_bytes(struct timer *timer)                                     \
    {                                                                                             \
        body(CONTAINER_OF(timer, struct link, member), (struct shape){ DOWN, CXL_MEM, true });    \
    }                                                                                             \
    ALL_INLINED static void on_cache(struct timer *timer)                                         \
    {                                                                                             \
        body(CONTAINER_OF(timer, struct link, member), (struct shape){ DOWN, CXL_CACHE, false }); \
    }                                                                                             \
    ALL_INLINED static void on_any(struct timer *timer)                                           \
    {                                                                                             \
        struct link *link = CONTAINER_OF(timer, struct link, member);                             \
        body(link, (struct shape){ DOWN, link->shape.channels, link->shape.bytes });              \
    }                                                                                             \
    static timer_fn *chooser(struct shape shape)                                                  \
    {                                                                                             \
        if (shape.channels == CXL_CACHE && !shape.bytes)                                          \
            return on_cache;                                                                      \
        if (shape.channels != CXL_MEM)                                                            \
            return on_any;                                                                        \
        return shape.bytes ? on_mem_bytes : on_mem;                                               \
    }

static inline struct shape flitsim_link_shape(const struct link *link, enum direction direction)
{
    return (struct shape){ direction, link->shape.channels, link->shape.bytes };
}

/* IDE needs bytes, so the code for a shape without them has no trace of it. */
static inline bool flitsim_is_secure(const struct port *port, struct shape shape)
{
    return shape.bytes && UNLIKELY(port->ide != NULL);
}

/* The wire */

static inline struct beat *flitsim_wire_beat(const struct wire *wire, uint32_t nth)
{
    return &wire->beats[(wire->head + nth) & wire->mask];
}

/* Ends a flit time: the beat after the last leaves, if it holds anything. */
static inline void flitsim_link_launch(struct link *link, struct beat *beat, bool holds_any)
{
    struct wire *wire = &link->wire;

    beat->arrival_ps = link->clock->now_ps + link->latency_ps;
    wire->length += holds_any;
    if (wire->length > 0)
        flitsim_timer_set_by(link->clock, &wire->arrival, beat->arrival_ps);
    link->rebook_before_ps = NEVER;
}

/* Takes the first beat off the wire. */
static inline const struct beat *flitsim_link_land(struct link *link)
{
    struct wire *wire = &link->wire;
    const struct beat *beat = &wire->beats[wire->head];

    wire->head = (wire->head + 1) & wire->mask;
    if (--wire->length > 0)
        flitsim_timer_set(link->clock, &wire->arrival, wire->beats[wire->head].arrival_ps);
    else
        wire->head = 0; /* so a quiet link keeps to the few beats that are in our own caches */
    return beat;
}

/* CXL.cache and CXL.mem (transmit.c and receive.c) */

/* Sets the transmitters for the first slot from `ready_ps` on, unless they have one as early. */
void flitsim_link_book(struct link *link, uint64_t ready_ps);

/* Books the first flit time in which either has something to send. */
void flitsim_link_wake(struct link *link, struct shape down);

/* For the ARB/MUX. They take a link of any shape. */
uint64_t flitsim_cachemem_ready_ps(struct port *port);
bool flitsim_cachemem_is_idle(struct port *port);
bool flitsim_cachemem_send(struct port *port, struct flit_record *flit);
void flitsim_cachemem_take(struct port *port, const struct flit_record *flit, bool bad_crc);

/* raw_end.c. On a link that has one, these three take the place of the above, at both ends. */

uint64_t flitsim_raw_ready_ps(struct port *port);
bool flitsim_raw_send(struct port *port, struct flit_record *flit);
void flitsim_raw_take(struct port *port, const struct flit_record *flit);

/* The peer has found a message of the raw end, after `earlier` of its channel in the same flit.
 * This puts it into the port's queue as if it had been packed, or else reports why not. */
RARELY_RUN bool flitsim_raw_adopt(struct port *port, const struct message *message,
                                  uint32_t earlier);

/* The flit that the peer is taking breaks that rule. */
RARELY_RUN void flitsim_raw_reject(const struct raw_end *end, const char *rule);

/* link.c */

/* CXL.cache and CXL.mem start afresh; or they stop, and lose what they hold. */
void flitsim_port_open(struct port *port);
void flitsim_port_close(struct port *port);

/* A link that does not run on bytes fills its retry buffers only once it may lose a flit. */
void flitsim_link_keep_flits(struct link *link);

/* While the wire is empty. */
void flitsim_link_set_signal(struct link *link, struct link_signal signal);

/* Comes before each change of state. */
void flitsim_link_settle_times(struct link *link);

/* control.c */

enum link_demand {
    TO_DETECT = 1,
    TO_RETRAIN = 2,
    TO_REPAIR = 4, /* a retrain, because of an error */
    TO_WAKE = 8,
    TO_SLEEP = 16,
};

RARELY_RUN void flitsim_link_demand(struct link *link, unsigned demands);
timer_fn flitsim_link_meet_demands;
timer_fn flitsim_link_go_on_training;

/* Takes the link down until it is reset. The caller has reported why. */
void flitsim_link_fail(struct link *link);

/* arbmux.c */

timer_fn flitsim_mux_transmit;
timer_fn flitsim_mux_receive;

/* From when either port has anything to send, or NEVER. */
uint64_t flitsim_mux_work_ps(struct link *link);

/* Puts the ARB/MUX in charge, and books that time. */
void flitsim_mux_wake(struct link *link);

/* Puts it in charge in a flit time that has come, and has it send. */
RARELY_RUN void flitsim_mux_step_in(struct link *link);

/* tap.c */

/* The timer of arrivals on a link with taps, in place of either of the others. */
timer_fn flitsim_receive_heard;

/* The rest is for a link that `is_tapped`. */

/* A port sends its flit of a beat, if it has one; or is about to get its peer's, if this is true.
 */
void flitsim_tap_send(struct port *port, struct beat *beat);
bool flitsim_tap_receive(struct port *port, struct beat *beat);

void flitsim_tap_send_set(struct port *port, struct ordered_set *set);
void flitsim_tap_tell_state(struct link *link);

/* stream.c */

/* Whether each slot is to hold a flit; and whether a port may send only NULL flits. */
bool flitsim_stream_runs(const struct link *link);
bool flitsim_stream_is_held(const struct port *port);

void flitsim_stream_begin(struct link *link);
void flitsim_stream_hear(struct port *port, bool is_null);

/* Adds NULL flits and ordered sets to the beat of the slot that is booked. */
void flitsim_stream_fill(struct link *link, struct beat *beat);

/* Whether the wires hold nothing but NULL flits. */
bool flitsim_wire_is_idle(const struct link *link);

/* Whether the link cannot leave L0 yet. The demands are then made again once it can. */
bool flitsim_stream_must_end(struct link *link, enum stream_set end, unsigned demands);
void flitsim_stream_stop(struct link *link);

/* power.c */

struct power flitsim_power(void);

/* The physical layer has reached L0: from Detect if `first`, else from Recovery. */
void flitsim_vlsms_start(struct link *link, bool first);

void flitsim_vlsm_tell(struct port *port, enum flit_protocol layer, enum vlsm_event event,
                       enum almp_state about);
void flitsim_port_queue_almp(struct port *port, uint64_t almp);
void flitsim_vlsm_take_almp(struct port *port, const uint8_t bytes[FLIT_BYTES]);

static inline bool flitsim_power_is_watched(const struct link *link)
{
    return link->power.wants_l2 || link->ports[UP].mux.allows_l1;
}

void flitsim_power_note_traffic(struct link *link);

/* The shallowest state of the vLSMs: VLSM_L1_0 or VLSM_L2 if all sleep, else VLSM_ACTIVE. */
enum almp_state flitsim_power_agreed(const struct link *link);

/* faults.c */

void flitsim_faults_apply(struct port *port, enum flit_protocol protocol, struct flit_record *flit,
                          struct flit_label *label);
void flitsim_faults_clear(struct port *port);

/* Why retry gets nowhere, as the end of a message. */
const char *flitsim_faults_blame(const struct link *link);

#endif
