/* Reads the counters of links and memories alike in both fabrics. They run from time zero. */
#ifndef FLITSIM_OBSERVE_GAUGES_H
#define FLITSIM_OBSERVE_GAUGES_H

#include "observe/wires.h"

/* Work counts when it starts, so this can be a packet ahead of the clock. */
uint64_t flitsim_busy_ps(const struct system *system, size_t link, enum direction direction);

/* Both ways. */
uint64_t flitsim_crc_errors(const struct system *system, size_t link);

/* Of the queue of a Type 3 device or a Gen-Z memory; 0 for any other component. */
uint64_t flitsim_queue_capacity(const struct system *system, size_t component);

/* It has a queue. That of a Type 3 device runs on into the buffers of its link. */
uint64_t flitsim_queue_depth(const struct component *part);

#endif
