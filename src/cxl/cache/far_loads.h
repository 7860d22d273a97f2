/* Shows the monitor what the loads of an agent on CXL.io come back with. The cache that serves them
 * is at the other end of the link, so its check does not cover their way home. */
#ifndef FLITSIM_CXL_CACHE_FAR_LOADS_H
#define FLITSIM_CXL_CACHE_FAR_LOADS_H

#include "cxl/cache/monitor.h"

/* Stands in front of `path`, and watches its shared lines. `agent` outlives it. NULL when memory
 * has run out. */
struct memory *flitsim_far_loads_new(struct monitor *monitor, const char *agent,
                                     struct memory *path);

#endif
