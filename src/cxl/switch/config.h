/* What describes a switch. Defaults and limits are in the scenario's key table. */
#ifndef FLITSIM_CXL_SWITCH_CONFIG_H
#define FLITSIM_CXL_SWITCH_CONFIG_H

#include "base/common.h"

/* The FM API counts them in a byte. */
#define MOST_SWITCH_PORTS 255U

/* Each takes a bus number, as does each switch, and a host has 256 for one root port. */
#define MOST_VPPBS 128U

struct switch_config {
    uint64_t latency_ps; /* between its ports, down and up together */
    uint64_t buffers;    /* for each CXL.mem channel, before each port's link */
};

#endif
