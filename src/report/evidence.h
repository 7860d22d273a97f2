/* What a run shows about one workload's limits. */
#ifndef FLITSIM_REPORT_EVIDENCE_H
#define FLITSIM_REPORT_EVIDENCE_H

#include "report/usage.h"

/* Shares of a link's slots. When it is full nothing else can matter; when it is only busy, a
 * shortage of credits or tags may be what keeps it from filling. */
#define FULL 0.97
#define BUSY 0.9

/* Each is NULL if the workload has none. */
struct genz_evidence {
    const struct genz_component *requester;
    const struct genz_port *busiest[DIRECTION_COUNT]; /* on the way of requests, and of answers */
    const struct genz_port *stalled[DIRECTION_COUNT]; /* short of credits */
    const struct genz_port *noisiest;
    const struct genz_memory *least_ready; /* it sent the most RNR NAKs */
};

struct evidence {
    const struct system *system;
    const struct usage *usages;
    const struct workload *workload;
    const struct workload_spec *spec;
    const char *agent;
    double wait_ns[STAGE_COUNT]; /* mean, of each stage */
    double service_ns;           /* of the stages that are not waits */
    double latency_ns;

    /* The busiest of what the workload uses. */
    const struct port *senders[DIRECTION_COUNT];
    double slots[DIRECTION_COUNT]; /* for Gen-Z, the share of time */
    const char *media_owner;
    const struct usage *media;
    const struct type3_queue *fullest_queue;
    const struct socket *home; /* NULL unless the workload is coherent */
    const struct link *noisiest;
    double retry_share; /* of that link's time, if it matters */
    const struct link *most_stopped;
    double recovery_share; /* of that link's time */
    struct genz_evidence genz;
};

/* The workload of that index has completed some access. */
struct evidence flitsim_evidence(const struct system *system, const struct usage *usages,
                                 size_t index);

/* Its part for a workload of a Gen-Z requester. */
void flitsim_gather_genz_evidence(struct evidence *evidence, size_t workload);

#endif
