/* Stands between a workload and its coherent cache, and holds each store or atomic back until all
 * earlier accesses are complete. Other accesses pass, unless their line has one that is held. */
#ifndef FLITSIM_WORKLOAD_STORE_ORDER_H
#define FLITSIM_WORKLOAD_STORE_ORDER_H

#include "sim/access.h"
#include "sim/sim.h"

struct order {
    bool loads;    /* are held as stores are */
    bool prefetch; /* an access that is held and will cache its line asks for that at once */
};

/* NULL when memory has run out. */
struct memory *flitsim_store_order_new(struct sim *sim, struct memory *cache, struct order rules);

#endif
