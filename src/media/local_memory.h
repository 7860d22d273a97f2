/* A host's own memory, behind its memory controller. */
#ifndef FLITSIM_MEDIA_LOCAL_MEMORY_H
#define FLITSIM_MEDIA_LOCAL_MEMORY_H

#include "base/pool.h"
#include "media/media.h"
#include "media/store.h"
#include "sim/delay_line.h"

struct local_memory {
    struct sim *sim;
    uint64_t latency_ps;
    void (*finish)(void *host, struct access *access);
    void *host;

    struct media *media;
    struct store store;
    struct pool jobs;
    struct delay_line returning[2]; /* reads, writes */
    uint64_t reads;
    uint64_t writes;
};

/* Each access goes to `finish` when it is over. False when memory has run out. */
bool flitsim_local_memory_init(struct local_memory *local, struct sim *sim,
                               const struct media_config *media, uint64_t latency_ps,
                               void (*finish)(void *host, struct access *access), void *host);

/* No write to the line is in flight with any other access to it. */
void flitsim_local_memory_submit(struct local_memory *local, struct access *access);

/* An error that cannot be corrected strikes the line at a physical address. */
static inline void flitsim_local_memory_poison(struct local_memory *local, uint64_t address)
{
    flitsim_store_poison(&local->store, address);
}

#endif
