/* What describes a device. Defaults and limits are in the scenario's key table. */
#ifndef FLITSIM_CXL_DEVICE_CONFIG_H
#define FLITSIM_CXL_DEVICE_CONFIG_H

#include "cxl/wire/commands.h"
#include "cxl/wire/tlp.h"
#include "media/config.h"

/* From how many requests on a device reports each load. */
struct qos_config {
    bool enabled;
    uint64_t optimal_requests;
    uint64_t moderate_requests;
    uint64_t severe_requests;
};

struct type3_config {
    uint64_t capacity_bytes;
    uint64_t persistent_bytes; /* at its top: none, all, or like it a multiple of 256 MiB */
    struct media_config media;
    uint64_t latency_ps;  /* of the controller, in and out together */
    uint64_t queue_depth; /* requests taken from the link and not yet answered on it */
    bool metadata;        /* it stores two bits with each line */
    uint64_t ld_count;    /* 0 unless it is multi-logical */
    struct qos_config qos;

    const uint64_t *poisoned; /* device addresses of lines that are poisoned at boot */
    size_t poisoned_count;
};

static inline uint64_t flitsim_even_ld_bytes(const struct type3_config *config)
{
    return config->capacity_bytes / config->ld_count / CAPACITY_UNIT_BYTES * CAPACITY_UNIT_BYTES;
}

/* A Type 1 or Type 2 device, apart from its cache. */
struct accelerator_config {
    uint64_t latency_ps; /* of the controller, in and out together */

    /* Only of a Type 2 device. */
    uint64_t capacity_bytes;
    struct media_config media;
    bool device_bias; /* of every page at boot */
};

#endif
