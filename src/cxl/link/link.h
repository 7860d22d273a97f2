/* A CXL link with 68-byte flits: two ports and the wires between them.
 * Not modelled: training, CXL.io and the ARB/MUX, power states, errors in the protocol ID. */
#ifndef FLITSIM_CXL_LINK_LINK_H
#define FLITSIM_CXL_LINK_LINK_H

#include "base/text.h"
#include "cxl/link/phy.h"
#include "cxl/link/port.h"
#include "cxl/wire/crc16.h"

/* What all the links of a simulation share. */
struct fabric {
    struct sim *sim;
    bool bytes; /* every link runs on bytes, not only those that must */
    struct pool parcels;
    struct pool io_parcels;
    struct planner planner;
    struct journey no_journey; /* for a message that serves no access */
};

/* One flit time. Both directions keep the same grid, so one event serves them both. */
struct beat {
    uint64_t arrival_ps;
    bool holds[DIRECTION_COUNT];
    struct flit_record flits[DIRECTION_COUNT];
};

/* The beats on their way, in a ring. One with no flit at all is left out. */
struct wire {
    struct timer arrival;
    struct beat *beats;
    uint32_t mask;
    uint32_t head;
    uint32_t length;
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

    bool up; /* neither retraining nor failed */
    bool failed;
    uint64_t retrains;
    struct timer retrained;

    struct port ports[DIRECTION_COUNT]; /* by the direction in which they send */
};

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

/* A trained link that begins its initialisation now; give both ports a user before time moves.
 * `name` outlives it. NULL when memory has run out. */
struct link *flitsim_link_new(struct fabric *fabric, const char *name,
                              const struct link_config *config, unsigned channels);

void flitsim_link_clear_stats(struct link *link);

/* Once nothing moves any more: reports each credit that is neither usable nor in use. */
void flitsim_link_audit(struct link *link);

/* Adds a clause for each queue whose messages cannot go. */
void flitsim_link_describe_waits(const struct link *link, struct text *text);

#endif
