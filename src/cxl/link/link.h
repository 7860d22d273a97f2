/* A Flex Bus link: two ports and the wires between them. It trains to PCIe, or to CXL with 68-byte
 * flits. docs/link.md says what is not modelled. */
#ifndef FLITSIM_CXL_LINK_LINK_H
#define FLITSIM_CXL_LINK_LINK_H

#include "base/text.h"
#include "cxl/link/config.h"
#include "cxl/link/lookahead.h"
#include "cxl/link/phy.h"
#include "cxl/link/port.h"
#include "cxl/link/tap.h"
#include "cxl/wire/crc16.h"

/* What all the links of a simulation share. */
struct fabric {
    struct sim *sim;
    bool bytes; /* every link runs on bytes, not only those that must */
    struct pool parcels;
    struct pool io_parcels;
    struct planner planner;
    struct survey_memo *surveys;
    struct journey no_journey; /* for a message that serves no access */
    size_t link_count;
    struct lookahead lookahead;
};

/* What the ARB/MUX and the physical layer add to a flit. */
struct flit_label {
    uint8_t id[PROTOCOL_ID_BYTES];
    bool bad_crc;  /* for a link that does not run on bytes */
    bool is_plain; /* it is of CXL.cache and CXL.mem, and has no fault */
    bool is_null;
    uint8_t followed_by; /* an enum stream_set */
};

/* One flit time. Both directions keep the same grid, so one event serves them both. */
struct beat {
    uint64_t arrival_ps;
    bool holds[DIRECTION_COUNT];
    struct flit_label labels[DIRECTION_COUNT]; /* only while the link is `muxed` */
    struct flit_record flits[DIRECTION_COUNT];
};

/* The beats on their way, in a ring. One with no flit at all is left out. */
struct wire {
    struct timer arrival;
    struct beat *beats;
    uint32_t mask;
    uint32_t head;
    uint32_t length;
    uint32_t unusual_flits; /* that are not plain */
};

/* How the device's end finds that the link could sleep. */
struct power {
    struct timer idle;
    struct timer answer; /* by when the host's end has agreed, if it does */
    uint64_t traffic_ps; /* of the last flit to or from a link layer; NEVER once it has asked */
    bool wants_l2;
};

/* The stream of flits, for an instrument that asks to see all of it. */
struct flit_stream {
    bool is_shown;
    enum stream_set end; /* NO_SET unless the ports are on their way out of L0 */
    bool has_ended;      /* that ordered set has left */
    unsigned demands;    /* that wait for it to arrive */
};

struct link_stats {
    uint64_t retrains; /* other than to leave L1 */
    uint64_t downs;
    uint64_t l1_entries;

    /* Up to `settled_ps`. */
    uint64_t l1_ps;
    uint64_t l0_slots;
    uint64_t settled_ps;
};

struct link {
    struct fabric *fabric;
    struct clock *clock;
    const char *name;
    struct link_config config;

    struct shape shape; /* of DOWN */
    crc16_fn *crc16;
    struct flit_grid grid;
    uint64_t latency_ps; /* from the start of a flit until the peer has all of it */
    uint64_t llcrd_delay_ps;
    uint32_t busy_beats; /* with more on the wire, the next slot is most likely needed */

    struct timer transmit;
    struct grid_slot first_free; /* the first slot of the grid that has not gone by */
    struct grid_slot booked;     /* what `transmit` is set for */
    uint64_t rebook_before_ps;   /* work that is ready before this could have an earlier slot */
    struct wire wire;
    struct link *follower; /* by LOOKAHEAD_TURNS, the last time; at first itself */

    /* As long as only CXL.cache and CXL.mem have anything to do, the two timers above go straight
     * to them, and the ARB/MUX costs nothing. */
    bool muxed;

    struct port ports[DIRECTION_COUNT]; /* by the direction in which they send */

    bool trained; /* in L0, L1, or Recovery from them */
    bool has_trained;
    bool failed;
    struct abilities mode; /* these two as of the last time in L0 */
    struct link_signal signal;
    uint64_t best_lanes; /* that the wires still allow */
    uint64_t best_transfers_per_s;

    struct timer training;
    struct ordered_set ordered_set; /* on its way */
    enum direction ordered_set_direction;

    struct timer demanded;
    unsigned demands;
    unsigned holds;     /* enum link_hold bits */
    unsigned new_holds; /* those that have yet to act */
    unsigned futile_repairs;
    uint64_t progress; /* at the last repair */

    struct link_tap *taps; /* a list */
    struct power power;
    struct link_stats stats;

    bool is_tapped;             /* by flitsim_link_tap(), or a port has a wire filter */
    struct link_jammer *jammer; /* or NULL */
    struct flit_stream stream;
    struct raw_end *raw_end; /* or NULL */
};

/* Whether so many links are busy that flitsim_look_ahead() does the prefetching. */
static inline bool flitsim_link_is_in_crowd(const struct link *link)
{
    return link->follower != link;
}

/* Both ends are in the same one, but while they train. */
static inline enum ltssm_state flitsim_link_state(const struct link *link)
{
    return link->ports[DOWN].ltssm.state;
}

static inline bool flitsim_link_is_pcie(const struct link *link)
{
    return link->mode.protocols == 0;
}

static inline bool flitsim_link_has_cachemem(const struct link *link)
{
    return (link->mode.protocols & (PROTOCOL_CACHE | PROTOCOL_MEM)) != 0;
}

/* Those that its parts have, of the protocols that it has trained to. */
static inline unsigned flitsim_link_channels(const struct link *link)
{
    return link->shape.channels & ((link->mode.protocols & PROTOCOL_CACHE ? CXL_CACHE : 0) |
                                   (link->mode.protocols & PROTOCOL_MEM ? CXL_MEM : 0));
}

/* False when memory has run out. */
bool flitsim_fabric_init(struct fabric *fabric, struct sim *sim, bool bytes);

/* A parcel that serves no access, or NULL when memory has run out, which halts the simulation. */
static inline struct parcel *flitsim_fabric_new_parcel(struct fabric *fabric)
{
    struct parcel *parcel = flitsim_pool_take(&fabric->parcels);

    if (UNLIKELY(parcel == NULL))
        flitsim_halt_memory(fabric->sim);
    else
        parcel->journey = &fabric->no_journey;
    return parcel;
}

static inline void flitsim_fabric_free_parcel(struct fabric *fabric, struct parcel *parcel)
{
    flitsim_pool_give(&fabric->parcels, parcel);
}

/* A link that begins to train now; give both ports a user before time moves. `channels` are those
 * that its parts could use. `name` outlives it. NULL when memory has run out. */
struct link *flitsim_link_new(struct fabric *fabric, const char *name,
                              const struct link_config *config, unsigned channels);

/* If it is at rest, its grid also starts anew, so that no result depends on how long a boot took.
 */
void flitsim_link_clear_stats(struct link *link);

/* As they stand at `now_ps`, which is not before the last event. */
struct link_stats flitsim_link_stats(const struct link *link, uint64_t now_ps);

/* The mean time of the flits that a port has sent, at whatever widths and rates. */
double flitsim_port_flit_ps(const struct port *port);

/* Some parcels on it have been given another journey. */
void flitsim_link_renew_journeys(struct link *link);

/* Once nothing moves any more: reports each credit that is neither usable nor in use. */
void flitsim_link_audit(struct link *link);

/* Adds a clause for each queue whose messages cannot go. */
void flitsim_link_describe_waits(const struct link *link, struct text *text);

#endif
