/* What a device does when its registers or the host's messages tell it to: it writes its cache
 * back, resets, and goes to sleep (CXL 2.0 sections 9.3 to 9.7). */
#ifndef FLITSIM_CXL_DEVICE_CONTROLS_H
#define FLITSIM_CXL_DEVICE_CONTROLS_H

#include "cxl/device/accelerator.h"
#include "cxl/function/function.h"
#include "cxl/io/dtlb.h"
#include "cxl/io/power.h"

/* Why it is writing its cache back. */
enum write_back_cause {
    FOR_SOFTWARE,
    FOR_CXL_RESET,
    FOR_RESETPREP,
    WRITE_BACK_CAUSES,
};

struct device_controls {
    struct function *function;
    struct accelerator *accelerator; /* NULL without a cache */
    struct dtlb *dtlb;               /* NULL until it has one */
    struct power_agent *power;
    struct io_service service;

    struct write_back {
        struct join join;
        bool running;
    } write_backs[WRITE_BACK_CAUSES];
    bool clears_memory; /* in the CXL Reset that goes on */
    struct pm_message request;
    uint64_t ticket; /* of that RESETPREP */
};

/* Takes over the function's hooks. NULL when memory has run out. */
struct device_controls *flitsim_device_controls_new(struct function *function,
                                                    struct accelerator *accelerator);

#endif
