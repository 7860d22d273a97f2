/* How busy each part of a system was, while the workloads that use it ran. */
#ifndef FLITSIM_REPORT_USAGE_H
#define FLITSIM_REPORT_USAGE_H

#include "scenario/system.h"

/* Shares of the flit times, or of the slots, that there were. */
struct link_usage {
    double flits;
    double replayed_flits;
    double control_flits;
    double slots; /* that held a new message or new data; all four of a CXL.io flit */
    double data_slots;
};

/* Zeroed, it is empty. */
struct span {
    uint64_t from_ps;
    uint64_t to_ps;
};

/* Of a component's media, or of a CXL link. */
struct usage {
    struct span span;
    struct span traffic; /* of the workloads whose Gen-Z packets pass it */
    bool serves_io;      /* one of its workloads may use CXL.io */
    struct media_stats media;
    double media_busy;
    struct link_usage link[DIRECTION_COUNT];
    double recovery; /* the link's share of time in that, to retrain or to leave L1 */
};

/* One for each component and then each CXL link, or NULL when memory has run out. The caller frees
 * them. */
struct usage *flitsim_usage(const struct system *system);

/* Calls `visit` with each component that holds pages of the workload, and with its agent if
 * that is a device. A logical device counts as its whole. */
void flitsim_visit_parts(const struct system *system, size_t workload,
                         void (*visit)(void *context, size_t component), void *context);

/* The same with each CXL link that is on the way to those. */
void flitsim_visit_links(const struct system *system, size_t workload,
                         void (*visit)(void *context, size_t link), void *context);

static inline const struct usage *flitsim_link_usage(const struct system *system,
                                                     const struct usage *usages, size_t link)
{
    return &usages[system->scenario->component_count + link];
}

/* NULL unless it is a Type 3 device. */
const struct type3_queue *flitsim_queue_of(const struct component *part);

/* The way of a socket link from its first host (0) or its second (1), and how busy that was over
 * the whole run. */
const struct pipe *flitsim_socket_pipe(const struct system *system,
                                       const struct socket_link_spec *link, size_t from);
double flitsim_pipe_usage(const struct system *system, const struct pipe *pipe);

/* The share of time in which a Gen-Z port sent, while workloads passed both ends of its link; or,
 * if none did, over the whole run. */
double flitsim_port_usage(const struct system *system, const struct usage *usages,
                          const struct genz_port *port);

static inline uint64_t flitsim_rnr_naks(const uint64_t reasons[GENZ_REASONS])
{
    return reasons[REASON_RNR_EPOCH0] + reasons[REASON_RNR_EPOCH1];
}

/* When the run ended, or how far it has come. */
uint64_t flitsim_reached_ps(const struct system *system);

#endif
