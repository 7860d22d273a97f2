/* What describes a Gen-Z requester and a memory, beyond what every component has. Defaults and
 * limits are in the scenario's key tables. */
#ifndef FLITSIM_GENZ_ENDPOINT_CONFIG_H
#define FLITSIM_GENZ_ENDPOINT_CONFIG_H

#include "media/config.h"

struct genz_requester_config {
    uint64_t latency_ps;     /* from the core to its memory controller or an interface, and back */
    uint64_t capacity_bytes; /* of its own memory */
    struct media_config media;
    uint64_t traffic_class; /* n sends requests on VC 2n + 1, and is answered on 2n: 0 to 14 */
};

struct genz_memory_config {
    uint64_t capacity_bytes;
    struct media_config media;
    uint64_t latency_ps;      /* of its controller, in and out together */
    uint64_t queue_depth;     /* requests admitted and not yet answered; more get an RNR NAK */
    uint64_t rnr_interval_ps; /* it asks for the shortest interval that is at least this */
    bool read_only;
};

#endif
