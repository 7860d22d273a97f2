/* What describes a device. Defaults and limits are in the scenario's key table. */
#ifndef FLITSIM_CXL_DEVICE_CONFIG_H
#define FLITSIM_CXL_DEVICE_CONFIG_H

#include "media/config.h"

struct type3_config {
    uint64_t capacity_bytes;
    uint64_t persistent_bytes; /* at its top: none, all, or like it a multiple of 256 MiB */
    struct media_config media;
    uint64_t latency_ps;  /* of the controller, in and out together */
    uint64_t queue_depth; /* requests taken from the link and not yet answered on it */
    bool metadata;        /* it stores two bits with each line */

    const uint64_t *poisoned; /* device addresses of lines that are poisoned at boot */
    size_t poisoned_count;
};

/* A Type 1 or Type 2 device, apart from its cache. */
struct accelerator_config {
    uint64_t latency_ps; /* of the controller, in and out together */

    /* Only of a Type 2 device. */
    uint64_t capacity_bytes;
    struct media_config media;
    bool device_bias; /* of every page at boot */
};

#endif
