/* One end of CXL's power-management messages (CXL 2.0 section 3.1.2). When CXL.io comes up in CXL
 * mode, the two ends exchange credits and AGENT_INFO. Then the host asks, one request at a time,
 * and the device answers when it is ready.
 *
 * Not modelled: requests that a device begins. */
#ifndef FLITSIM_CXL_IO_POWER_H
#define FLITSIM_CXL_IO_POWER_H

#include "cxl/io/transactor.h"
#include "cxl/wire/power.h"

enum power_result {
    POWER_ANSWERED,    /* or sent, if it is a PMREQ with GO, which has no response */
    POWER_UNSUPPORTED, /* a GPF that one of the ends lacks */
    POWER_TIMED_OUT,
    POWER_NO_LINK, /* CXL.io is not up in CXL mode, or has gone down */
};

/* The issuer owns the storage. */
struct power_request {
    struct pm_message message; /* a RESETPREP, PMREQ or GPF; it becomes the response */
    uint64_t patience_ps;      /* from when it is the oldest; 0 waits for ever */
    void (*complete)(struct power_request *request); /* in a later event */

    enum power_result result;
    struct fifo_node node;
};

/* By the error bit, a time-out, or the loss of the link. */
static inline bool flitsim_gpf_has_failed(const struct power_request *request)
{
    if (request->result == POWER_ANSWERED)
        return flitsim_pm_get(&request->message, PM_PHASE1_ERROR) != 0;
    return request->result != POWER_UNSUPPORTED;
}

struct power_agent;

/* The part that an agent serves. */
struct power_owner {
    void *part;
    bool has_gpf;

    /* Asked whenever CXL.io has come up. */
    bool (*is_in_cxl_mode)(void *part);

    /* Only of a device: a RESETPREP, PMREQ or GPF has come. Unless that is a GO, the part calls
     * flitsim_power_answer(), now or later. If this is NULL, the agent answers at once. */
    void (*asked)(void *part, const struct pm_message *request, uint64_t ticket);
};

struct power_agent {
    struct io_service service;
    struct transactor *transactor;
    struct power_owner owner;

    bool enabled;    /* the link is up in CXL mode */
    bool has_heard;  /* the peer's first credits have come */
    bool introduced; /* AGENT_INFO has come */
    bool peer_has_gpf;
    unsigned id;
    unsigned credits;

    /* A message that waits for a credit. */
    bool has_outgoing;
    struct pm_message outgoing;

    /* Of a device. */
    uint64_t ticket; /* of the request that may still be answered */

    /* Of a host. */
    struct power_request *current;
    struct fifo waiting;
    struct fifo over; /* and not yet completed */
    struct timer patience_timer;
    struct timer work_timer;
};

/* The direction of the transactor's port makes it a host's or a device's. It takes effect when
 * CXL.io next comes up. NULL when memory has run out. */
struct power_agent *flitsim_power_agent_new(struct transactor *transactor,
                                            const struct power_owner *owner);

/* At a host. It may be asked as soon as CXL.io is active. */
void flitsim_power_ask(struct power_agent *agent, struct power_request *request);

/* At a device. `response` is the request, with any fields changed that the device reports, such as
 * PM_PHASE1_ERROR. It is dropped if the link has gone down or another request has come since. */
void flitsim_power_answer(struct power_agent *agent, uint64_t ticket, struct pm_message response);

#endif
