/* A Type 1 or Type 2 device: a coherent cache on a link and, for Type 2, a memory of its own. */
#ifndef FLITSIM_CXL_DEVICE_ACCELERATOR_H
#define FLITSIM_CXL_DEVICE_ACCELERATOR_H

#include "cxl/device/type2_memory.h"

struct accelerator_setup {
    const char *name; /* outlives the device */
    struct accelerator_config config;
    bool has_memory;
    struct cache_config cache;
    struct habits habits;
    struct monitor *monitor;
};

struct accelerator {
    struct port *port;
    struct agent *agent;
    struct type2_memory *memory; /* NULL for Type 1 */
};

/* Becomes the user of `port`. NULL when memory has run out. */
struct accelerator *flitsim_accelerator_new(struct port *port,
                                            const struct accelerator_setup *setup);

/* Tells the registers if a message that the device has received is poisoned. */
static inline void flitsim_accelerator_note_poison(const struct port *port,
                                                   const struct message *message)
{
    if (UNLIKELY(flitsim_has_poison(message, H2D_DATA)))
        flitsim_port_notify(port, NOTICE_CACHE_POISON);
    if (UNLIKELY(flitsim_has_poison(message, M2S_RWD)))
        flitsim_port_notify(port, NOTICE_MEM_POISON);
}

/* Its cache is empty, since its link is down or it has been written back with caching disabled.
 * Caching is allowed again, and a memory is reset as flitsim_type2_memory_reset() says. */
void flitsim_accelerator_reset(struct accelerator *device, bool clear_memory);

#endif
