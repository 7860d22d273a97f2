/* A load or a store that a workload has issued, and how it is checked and counted when it ends. */
#ifndef FLITSIM_WORKLOAD_REQUEST_H
#define FLITSIM_WORKLOAD_REQUEST_H

#include "workload/workload.h"

struct request {
    struct access access;
    struct workload *workload;
    struct core_load *load; /* or NULL */
    uint64_t address;       /* the program's */
    uint64_t issued_ps;
    uint32_t bytes;
    alignas(64) uint8_t expected[LINE_BYTES];
};

RARELY_RUN void flitsim_request_check_bytes(struct workload *workload,
                                            const struct request *request);
RARELY_RUN void flitsim_request_check_poison(struct workload *workload,
                                             const struct request *request);

/* It leaves the access's data to the caller. */
static inline void flitsim_request_begin(struct request *request, struct workload *workload,
                                         const struct step *step, uint64_t physical,
                                         uint64_t now_ps)
{
    bool store = step->kind == STEP_STORE;

    request->workload = workload;
    request->address = step->address;
    request->issued_ps = now_ps;
    request->bytes = step->bytes;
    request->access.address = physical;
    request->access.mask = step->mask;
    request->access.write = store;
    request->access.operation = workload->setup.operations[store];
    request->access.complete = workload->complete;
    flitsim_journey_begin(&request->access.journey, now_ps);
}

static inline void flitsim_request_end(const struct request *request, uint64_t now_ps)
{
    const struct access *access = &request->access;
    struct workload *workload = request->workload;

    if (access->write) {
        flitsim_shadow_end_store(&workload->shadow, request->address, access->mask,
                                 request->issued_ps, access->result != ACCESS_DONE);
    } else if (LIKELY(access->result == ACCESS_DONE && !workload->setup.shared)) {
        workload->reads_checked++;
        if (UNLIKELY(memcmp(access->data, request->expected, LINE_BYTES) != 0))
            flitsim_request_check_bytes(workload, request);
    } else if (UNLIKELY(access->result == ACCESS_POISONED)) {
        flitsim_request_check_poison(workload, request);
    }
    if (LIKELY(flitsim_workload_measures(workload, now_ps)))
        flitsim_stats_add(&workload->stats, access, request->bytes, request->issued_ps, now_ps);
}

/* Tells the workload's observers that it has come back. */
static inline void flitsim_request_tell(const struct request *request)
{
    const struct workload *workload = request->workload;
    const struct access *access = &request->access;

    flitsim_workload_tell(workload,
                          (struct ended_access){ access, request->issued_ps,
                                                 workload->setup.operations[access->write], true });
}

#endif
