/* The ways in which the host can reset a device (CXL 2.0 chapter 9). */
#ifndef FLITSIM_CXL_FIRMWARE_RESET_KIND_H
#define FLITSIM_CXL_FIRMWARE_RESET_KIND_H

#include "base/common.h"

enum reset_kind {
    RESET_HOT,
    RESET_WARM,
    RESET_COLD,
    RESET_FUNCTION,
    RESET_CXL,
    RESET_SLEEP,
};

static inline bool flitsim_takes_link_down(enum reset_kind kind)
{
    return kind != RESET_FUNCTION && kind != RESET_CXL;
}

#endif
