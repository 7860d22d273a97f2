/* A device's translations, which it asks of the host through ATS. Accesses leave it in the order in
 * which they came, but it asks ahead for all that wait.
 *
 * It answers an invalidation when no access is using the old translation any more. */
#ifndef FLITSIM_CXL_IO_DTLB_H
#define FLITSIM_CXL_IO_DTLB_H

#include "cxl/io/transactor.h"
#include "sim/access.h"

struct dtlb;

struct dtlb_stats {
    uint64_t hits; /* also behind a miss to the same page */
    uint64_t misses;
    uint64_t invalidations;
    uint64_t io_only_accesses;
};

/* The addresses of one workload. */
struct virtual_setup {
    uint64_t base; /* the virtual address of what the workload calls 0 */
    unsigned page_shift;
    struct memory *cache; /* NULL if it always takes CXL.io */
    struct memory *dma;
};

/* `entries` is a power of two. Both give NULL when memory has run out. */
struct dtlb *flitsim_dtlb_new(struct transactor *transactor, uint64_t entries, uint64_t latency_ps);
struct memory *flitsim_dtlb_add_user(struct dtlb *dtlb, const struct virtual_setup *setup);

/* Forgets every translation, as a reset of the function does. */
void flitsim_dtlb_clear(struct dtlb *dtlb);

const struct dtlb_stats *flitsim_dtlb_stats(const struct dtlb *dtlb);

#endif
