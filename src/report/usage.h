/* How busy each part of a system was, while the workloads that use it ran. */
#ifndef FLITSIM_REPORT_USAGE_H
#define FLITSIM_REPORT_USAGE_H

#include "scenario/system.h"

/* Shares of the flit times, or of the slots, that there were. */
struct link_usage {
    double flits;
    double replayed_flits;
    double control_flits;
    double slots; /* that held a new message or new data */
    double data_slots;
};

/* Of a component's media, and of its link if it is a device. */
struct usage {
    uint64_t from_ps;
    uint64_t to_ps;
    struct media_stats media;
    double media_busy;
    struct link_usage link[DIRECTION_COUNT];
};

/* One for each component, or NULL when memory has run out. The caller frees them. */
struct usage *flitsim_usage(const struct system *system);

/* Calls `visit` with each component that holds pages of the workload. */
void flitsim_visit_memories(const struct system *system, size_t workload,
                            void (*visit)(void *context, size_t component), void *context);

/* When the run ended, or how far it has come. */
uint64_t flitsim_reached_ps(const struct system *system);

#endif
