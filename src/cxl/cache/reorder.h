/* Shuffles the messages that reach a port, as far as the ordering rules allow (CXL 2.0 section
 * 3.4): a snoop stays behind every earlier GO, and an M2S Req behind every earlier forward. */
#ifndef FLITSIM_CXL_CACHE_REORDER_H
#define FLITSIM_CXL_CACHE_REORDER_H

#include "cxl/link/port.h"

/* Holds each message back for a random time up to `most_ps`. A flaw may give `broken_rules`, as
 * enum ordering_rule bits; the messages that those protect are then held long enough to be passed.
 * False when memory has run out. */
bool flitsim_reorder_install(struct port *port, uint64_t most_ps, unsigned broken_rules);

#endif
