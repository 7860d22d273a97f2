/* What describes a user's own device, beside its type. Defaults are in the scenario's key table. */
#ifndef FLITSIM_CXL_DOCK_CONFIG_H
#define FLITSIM_CXL_DOCK_CONFIG_H

#include "base/common.h"

enum dock_level {
    LEVEL_MESSAGES,
    LEVEL_FLITS,
};

struct dock_config {
    enum dock_level level;
    uint64_t timeout_ps;
};

#endif
