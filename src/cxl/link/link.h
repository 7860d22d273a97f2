/* A CXL link with 68-byte flits: two ports and the wires between them.
 * Not modelled: training, CXL.io and the ARB/MUX, power states, errors in the protocol ID. */
#ifndef FLITSIM_CXL_LINK_LINK_H
#define FLITSIM_CXL_LINK_LINK_H

#include "base/text.h"
#include "cxl/link/port.h"
#include "cxl/wire/crc16.h"

/* Sets of channels. */
#define CXL_MEM (1U << M2S_REQ | 1U << M2S_RWD | 1U << S2M_NDR | 1U << S2M_DRS)
#define CXL_CACHE ((1U << CHANNEL_COUNT) - 1 - CXL_MEM)

/* What all the links of a simulation share. */
struct fabric {
    struct sim *sim;
    bool bytes; /* every link runs on bytes, not only those that must */
    struct pool parcels;
    struct planner planner;
    struct journey no_journey; /* for a message that serves no access */
};

struct link {
    struct fabric *fabric;
    const char *name;
    struct link_config config;

    bool bytes; /* flits are encoded, sealed, checked and parsed */
    crc16_fn *crc16;
    struct flit_grid grid;
    uint64_t latency_ps; /* from the start of a flit until the peer has all of it */
    uint64_t llcrd_delay_ps;

    bool failed;
    uint64_t retrains;
    struct timer retrained;

    struct port ports[DIRECTION_COUNT]; /* by the direction in which they send */
};

/* False when memory has run out. */
bool flitsim_fabric_init(struct fabric *fabric, struct sim *sim, bool bytes);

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
