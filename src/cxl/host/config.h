/* What describes a host. Defaults and limits are in the scenario's key table. */
#ifndef FLITSIM_CXL_HOST_CONFIG_H
#define FLITSIM_CXL_HOST_CONFIG_H

#include "media/config.h"

struct host_config {
    uint64_t capacity_bytes; /* of its own memory */
    struct media_config media;
    uint64_t latency_ps; /* from the core to a memory controller or root port, and back */
    uint64_t tags;       /* requests in flight on each root port, at most 65,536 */
    bool throttles;      /* on the load that devices report */
    uint64_t gpf_timeout_ps;
};

/* Of a host's Home agent. */
struct home_config {
    uint64_t latency_ps;     /* what it adds to a request that it serves */
    uint64_t filter_entries; /* of the snoop filter, a multiple of its ways; 0 for no filter */
    uint64_t filter_ways;
};

/* A link between two hosts, which makes them sockets of one system. */
struct socket_link_config {
    uint64_t latency_ps;  /* one way */
    uint64_t bytes_per_s; /* each way */
};

#endif
