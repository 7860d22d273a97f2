/* What describes a host. Defaults and limits are in the scenario's key table. */
#ifndef FLITSIM_CXL_HOST_CONFIG_H
#define FLITSIM_CXL_HOST_CONFIG_H

#include "media/config.h"

struct host_config {
    uint64_t capacity_bytes; /* of its own memory */
    struct media_config media;
    uint64_t latency_ps; /* from the core to a memory controller or root port, and back */
    uint64_t tags;       /* requests in flight on each root port, at most 65,536 */
};

#endif
