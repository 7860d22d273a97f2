/* Turns the accesses of a workload into memory requests on CXL.io: DMA at a device, and MMIO at a
 * host. It sends them in order, and joins whole lines that follow each other into one TLP.
 *
 * A store is complete when the far port has acknowledged it. PCIe's order does the rest, but for
 * one thing: a write can pass an earlier read, so it waits here for those of its own line. */
#ifndef FLITSIM_CXL_IO_DMA_H
#define FLITSIM_CXL_IO_DMA_H

#include "cxl/io/transactor.h"
#include "sim/access.h"
#include "workload/config.h"

struct dma_setup {
    struct transactor *transactor;
    const bool *enabled; /* while this is false, accesses fail unsent */
    uint64_t latency_ps; /* before a request leaves */
    uint64_t offset;     /* from the address of an access to that in its TLP */
    const uint64_t *bar; /* of MMIO: added to that. A late device has none until it is found */
    bool is_mmio;        /* a core sends at most a line at once */
    bool translated;     /* the addresses have come from ATS */
    struct request_config requests; /* for their order */
};

/* It takes loads, stores of adjoining bytes, and what an AtomicOp can do. NULL when memory has run
 * out. */
struct memory *flitsim_dma_new(const struct dma_setup *setup);

#endif
