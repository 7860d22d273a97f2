/* The way that a Gen-Z packet would take now, by the tables that the managers have written. */
#ifndef FLITSIM_REPORT_GENZ_TRAIL_H
#define FLITSIM_REPORT_GENZ_TRAIL_H

#include "scenario/system.h"

/* Each hop costs a tick of the Deadline, so no packet goes further. */
#define MOST_HOPS GENZ_MOST_DEADLINE

struct trail {
    size_t hop_count;                             /* 0 if the packet would not arrive */
    size_t choices;                               /* the usable routes at its source */
    const struct genz_interface *hops[MOST_HOPS]; /* that it leaves by */
};

/* `from` and `to` are two Gen-Z components. The Tag counts only where routes are spread. */
void flitsim_follow_trail(const struct system *system, size_t from, size_t to, uint16_t tag,
                          struct trail *trail);

/* Calls `visit` with each interface that the workload's requests leave by, and then its answers.
 * Where routes are spread it takes a sample of them. It may name an interface again. */
void flitsim_visit_hops(const struct system *system, size_t workload,
                        void (*visit)(void *context, const struct genz_interface *hop,
                                      enum direction direction),
                        void *context);

/* In the scenario's `components`. */
static inline size_t flitsim_index_of(const struct genz_component *component)
{
    return (size_t)component->config->serial - 1;
}

#endif
