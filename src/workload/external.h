/* A workload whose loads and stores come from outside the simulation, such as from a program that
 * links the library. It checks and measures them as any other does its own. */
#ifndef FLITSIM_WORKLOAD_EXTERNAL_H
#define FLITSIM_WORKLOAD_EXTERNAL_H

#include "workload/workload.h"

struct external_request {
    uint64_t offset; /* the program's address; the bytes lie in one line */
    size_t size_bytes;
    bool is_write;
    const void *data; /* of a write, which copies it; NULL to have some made up */
    uint64_t tag;
    flitsim_completion_fn *completed; /* the workload has room again by then */
    void *context;
};

/* Its setup has no source. NULL when memory has run out. */
struct workload *flitsim_external_new(struct sim *sim, const struct workload_setup *setup);

static inline bool flitsim_external_has_room(const struct workload *workload)
{
    return workload->room > 0 && workload->pauses == 0 && !workload->exhausted;
}

/* It has room. If memory has run out, or its target is full, this halts the simulation. */
void flitsim_external_issue(struct workload *workload, const struct external_request *request);

#endif
