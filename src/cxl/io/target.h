/* The memory behind a transactor: the host's for DMA, or a Type 2 device's for MMIO. It cuts each
 * request into lines for a coherent cache, and answers when it has them all.
 *
 * Writes take effect in order, unless they are relaxed. One that waits for its turn gets ownership
 * of its line meanwhile. Not modelled: No Snoop, which a host is free to ignore. */
#ifndef FLITSIM_CXL_IO_TARGET_H
#define FLITSIM_CXL_IO_TARGET_H

#include "cxl/io/transactor.h"
#include "sim/access.h"

struct target_setup {
    struct transactor *transactor;
    struct memory *cache;
    uint64_t base;       /* the physical address at which the transactor's range begins */
    uint64_t latency_ps; /* that it adds to an answer */

    /* Poisons a line, since the sender of a posted write never hears that it has failed. */
    void (*lose)(void *owner, uint64_t address);
    void *owner;
};

/* Becomes the transactor's `memory`. False when memory has run out. */
bool flitsim_io_add_target(const struct target_setup *setup);

#endif
