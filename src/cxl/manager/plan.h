/* What a fabric manager is told to make of a multi-logical device. */
#ifndef FLITSIM_CXL_MANAGER_PLAN_H
#define FLITSIM_CXL_MANAGER_PLAN_H

#include "cxl/wire/tlp.h"

/* By logical device. */
struct ld_plan {
    uint64_t sizes_bytes[MOST_LDS];

    /* Only for a device with telemetry. */
    double shares[MOST_LDS];               /* of the device while it is overloaded */
    uint64_t limits_bytes_per_s[MOST_LDS]; /* 0 for none */
};

#endif
