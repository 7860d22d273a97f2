/* Gives a workload's pages their physical addresses, as an operating system would. */
#ifndef FLITSIM_WORKLOAD_PLACEMENT_H
#define FLITSIM_WORKLOAD_PLACEMENT_H

#include "base/map.h"
#include "sim/sim.h"

/* A range of physical memory. Workloads take from its low end, and never give back. */
struct zone {
    const char *name;
    uint64_t base;
    uint64_t size_bytes;
    uint64_t used_bytes;
};

struct share {
    struct zone *zone;
    double weight;
    uint64_t pages; /* placed there so far */
};

/* A range of the program's addresses has been given physical ones. */
typedef void placed_fn(void *context, uint64_t address, uint64_t physical, uint64_t size_bytes);

struct placement {
    /* The caller sets these, and zeroes the rest. */
    struct sim *sim;
    struct share *shares;
    size_t share_count;
    unsigned page_shift;
    bool aligned;       /* a page starts at a multiple of its size */
    struct location at; /* of the target, for when it is full */

    bool contiguous;
    uint64_t base;     /* if so */
    struct map pages;  /* if not: from a page to its physical address, plus one */
    struct map frames; /* the other way, once somebody has asked */
    uint64_t frame_count;
    placed_fn *placed; /* or NULL */
    void *context;
};

#define NO_ADDRESS UINT64_MAX

/* Pages will be placed on first touch, in proportion to the weights; a full zone is passed over.
 * False when memory has run out. */
bool flitsim_place_on_touch(struct placement *placement);

/* Takes the whole footprint from the only zone now. It fits. */
void flitsim_place_contiguously(struct placement *placement, uint64_t footprint_bytes);

/* Uses memory that has been taken from the only zone already. */
void flitsim_place_at(struct placement *placement, uint64_t base, uint64_t size_bytes);

/* Calls `placed` for a contiguous footprint now, or else for each page on its first touch, which is
 * yet to come. */
void flitsim_placement_watch(struct placement *placement, placed_fn *placed, void *context);

/* The program's address for a physical one, or NO_ADDRESS if it has no page there so far. */
uint64_t flitsim_translate_back(struct placement *placement, uint64_t physical);

NEVER_INLINED uint64_t flitsim_place_page(struct placement *placement, uint64_t page);

/* NO_ADDRESS when the target is full or memory has run out, which halts the simulation. */
static inline uint64_t flitsim_translate(struct placement *placement, uint64_t address)
{
    if (placement->contiguous)
        return placement->base + address;

    uint64_t page = address >> placement->page_shift;
    uint64_t entry = flitsim_map_get(&placement->pages, page);
    if (UNLIKELY(entry == 0))
        entry = flitsim_place_page(placement, page);
    return entry == 0 ? NO_ADDRESS : entry - 1 + (address - (page << placement->page_shift));
}

#endif
