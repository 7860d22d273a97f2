/* When one direction of a link can start a flit (CXL 2.0 sections 6.2 and 6.8).
 *
 * Flits follow each other on a fixed grid, with a SKP ordered set after every so many. A slot on
 * the grid that nobody uses is a NULL flit, which only a tap may see. Times on the grid are held
 * in 256ths of a picosecond, in which every flit time is a whole number. */
#ifndef FLITSIM_CXL_LINK_PHY_H
#define FLITSIM_CXL_LINK_PHY_H

#include "base/common.h"

#define GRID_FRACTION_BITS 8

#define LEAST_TRANSFERS_PER_S UINT64_C(8000000000)

/* How the wires are run. */
struct link_signal {
    uint64_t lanes;
    uint64_t transfers_per_s;
    bool sync_header_bypass;
    bool pcie; /* there are no flits, and a slot holds 64 bytes of the stream */
};

struct flit_grid {
    uint64_t origin_ps; /* of its first slot */
    uint64_t flit_time;
    uint64_t skp_time;
    uint64_t flits_between_skps;
};

/* The place of one flit on the grid. */
struct grid_slot {
    uint64_t start;
    uint64_t flits_to_skp; /* this one included */
};

struct flit_grid flitsim_grid(struct link_signal signal);

/* Rounds up. */
static inline uint64_t flitsim_grid_ps(uint64_t time)
{
    return (time + (1U << GRID_FRACTION_BITS) - 1) >> GRID_FRACTION_BITS;
}

static inline struct grid_slot flitsim_grid_next(const struct flit_grid *grid,
                                                 struct grid_slot slot)
{
    slot.start += grid->flit_time;
    if (UNLIKELY(--slot.flits_to_skp == 0)) {
        slot.start += grid->skp_time;
        slot.flits_to_skp = grid->flits_between_skps;
    }
    return slot;
}

/* The first slot whose start, rounded up, is not before `at_ps`, which is not before the origin. */
NEVER_INLINED struct grid_slot flitsim_grid_find(const struct flit_grid *grid, uint64_t at_ps);

/* How many slots come before that one. */
uint64_t flitsim_grid_count(const struct flit_grid *grid, uint64_t at_ps);

/* How many SKP ordered sets come before a slot. */
uint64_t flitsim_grid_period(const struct flit_grid *grid, struct grid_slot slot);

#endif
