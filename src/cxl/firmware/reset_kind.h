/* The ways in which the host can reset a device (CXL 2.0 chapter 9). */
#ifndef FLITSIM_CXL_FIRMWARE_RESET_KIND_H
#define FLITSIM_CXL_FIRMWARE_RESET_KIND_H

enum reset_kind {
    RESET_HOT,
    RESET_WARM,
    RESET_COLD,
    RESET_FUNCTION,
    RESET_CXL,
    RESET_SLEEP,
};

#endif
