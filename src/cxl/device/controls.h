/* What a device does when its registers or the host's messages tell it to: it writes its cache
 * back, resets, goes to sleep, and flushes when power fails (CXL 2.0 sections 9.3 to 9.8). */
#ifndef FLITSIM_CXL_DEVICE_CONTROLS_H
#define FLITSIM_CXL_DEVICE_CONTROLS_H

#include "cxl/device/accelerator.h"
#include "cxl/device/engine.h"
#include "cxl/device/type3.h"
#include "cxl/function/function.h"
#include "cxl/io/dtlb.h"
#include "cxl/io/power.h"

/* Why it is writing its cache back. */
enum write_back_cause {
    FOR_SOFTWARE,
    FOR_CXL_RESET,
    FOR_MESSAGE, /* RESETPREP, or phase 1 of a GPF */
    WRITE_BACK_CAUSES,
};

/* A cache that takes the place of the accelerator's. */
struct foreign_cache {
    /* As flitsim_agent_write_back(). Each cause has one running at most. */
    void (*write_back)(struct foreign_cache *cache, enum write_back_cause cause, struct join *join);
};

struct device_controls {
    struct function *function;
    struct accelerator *accelerator;     /* NULL without a cache */
    struct foreign_cache *foreign_cache; /* or NULL */
    struct dtlb *dtlb;                   /* NULL until it has one */
    struct type3 *persistent;            /* NULL without a write buffer */
    struct engine *engine;               /* NULL until a test needs it */
    struct program_filter *program_filters;
    struct power_agent *power;
    struct io_service service;

    struct write_back {
        struct join join;
        bool running;
    } write_backs[WRITE_BACK_CAUSES];
    bool clears_memory; /* in the CXL Reset that goes on */
    struct pm_message request;
    uint64_t ticket; /* of that message */

    /* Phase 2 of a GPF. */
    struct {
        struct write_back job;
        struct pm_message request;
        uint64_t ticket;
        uint64_t ended_ps; /* of the latest, or 0 */
        bool is_clean;     /* it is over, and no error came before */
    } drain;
};

/* Takes over the function's hooks. NULL when memory has run out. */
struct device_controls *flitsim_device_controls_new(struct function *function,
                                                    struct accelerator *accelerator);

/* Whether its link has trained with CXL.cache. */
static inline bool flitsim_device_has_cache(const struct device_controls *controls)
{
    return controls->accelerator != NULL &&
           (flitsim_port_status(controls->accelerator->port).mode.protocols & PROTOCOL_CACHE);
}

/* Power is gone, and the link is about to go. Returns false if that is a dirty shutdown. */
bool flitsim_device_cut_power(struct device_controls *controls);

#endif
