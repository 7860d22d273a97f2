/* What memory must hold, kept apart from every part that moves or stores data.
 *
 * It sees loads and stores in program order and by the program's own addresses, so it also catches
 * a wrong placement, decoder or order. It chooses the data of each store, from a seed that no other
 * store has; a line that was last written whole then costs only that seed. */
#ifndef FLITSIM_SIM_SHADOW_H
#define FLITSIM_SIM_SHADOW_H

#include "base/map.h"
#include "base/random.h"
#include "sim/sim.h"

struct shadow {
    struct sim *sim;
    struct map lines; /* to an odd seed, or to the address of the line's bytes */
    struct random seeds;
};

/* Memory starts as zeros. False when memory has run out. */
bool flitsim_shadow_init(struct shadow *shadow, struct sim *sim, const char *owner);

/* Notes a store to the bytes in `mask` of the line at `address`, and gives its data. */
void flitsim_shadow_store(struct shadow *shadow, uint64_t address, uint64_t mask,
                          uint8_t data[LINE_BYTES]);

/* Gives what a load of the line must return. */
void flitsim_shadow_load(const struct shadow *shadow, uint64_t address, uint8_t data[LINE_BYTES]);

static inline void flitsim_shadow_prefetch(const struct shadow *shadow, uint64_t address)
{
    flitsim_map_prefetch(&shadow->lines, address >> LINE_SHIFT);
}

#endif
