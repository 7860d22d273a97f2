/* The memory of a Type 2 device, with its bias table: what the actions of the DCOH's table mean in
 * a timed system. A line's host view is kept in its metadata bits. */
#ifndef FLITSIM_CXL_DEVICE_TYPE2_MEMORY_H
#define FLITSIM_CXL_DEVICE_TYPE2_MEMORY_H

#include "cxl/cache/agent.h"
#include "cxl/device/config.h"
#include "media/media.h"

struct type2_stats {
    uint64_t reads; /* of the media */
    uint64_t writes;
    uint64_t host_requests;
    uint64_t forwards;
    uint64_t flips_to_device;
    uint64_t flips_to_host;
};

struct type2_memory {
    struct own_memory own; /* it answers to no address until `own.decoder` is set */
    struct accelerator_config config;
    struct port *port;
    struct agent *agent;

    struct media *media;
    struct store store;
    struct map biases; /* from each page that was ever flipped to 1 + whether it is the device's */
    struct pool jobs;
    uint64_t link_losses;
    struct type2_stats stats;
};

/* The port has its user. The caller sets `agent`. NULL when memory has run out. */
struct type2_memory *flitsim_type2_memory_new(struct port *port,
                                              const struct accelerator_config *config,
                                              const struct habits *habits);

/* An error that cannot be corrected strikes the line at a device address. */
static inline void flitsim_type2_memory_poison(struct type2_memory *memory, uint64_t offset)
{
    flitsim_store_poison(&memory->store, offset);
}

/* Each page has the bias of the boot again. With `clear`, each line is zeros, without poison, and
 * counts as absent from the host's caches, so no cache may hold one. */
void flitsim_type2_memory_reset(struct type2_memory *memory, bool clear);

#endif
