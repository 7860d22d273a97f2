/* A virtual link state machine: how two ARB/MUXes agree that one of their link layers is active, or
 * asleep (CXL 2.0 section 5.1). It knows nothing of time. Of L1's substates it asks for L1.0. */
#ifndef FLITSIM_CXL_LINK_VLSM_H
#define FLITSIM_CXL_LINK_VLSM_H

#include "cxl/wire/almp.h"

/* How far a handshake has come. */
enum vlsm_phase {
    PHASE_UNUSED, /* the link is down, or lacks these protocols */
    PHASE_RESTING,
    PHASE_ASKING,   /* for Active */
    PHASE_ANSWERED, /* it has also answered the peer's request */
    PHASE_GRANTED,  /* it has its answer, and the peer has yet to ask */
    PHASE_RUNNING,
    PHASE_DOZING, /* it has asked for L1 or L2, and sends nothing meanwhile */
    PHASE_SYNCING,
};

enum vlsm_event {
    WANTS_ACTIVE,
    WANTS_SLEEP,
    GETS_NO_ANSWER,
    PHY_RECOVERED,

    /* ALMPs */
    ASKED_ACTIVE,
    TOLD_ACTIVE,
    ASKED_SLEEP,
    ASKED_SLEEP_IN_VAIN, /* while its link layer is busy, or may not sleep */
    TOLD_SLEEP,
    SYNCED_ACTIVE,
    SYNCED_INACTIVE,
    NONSENSE,
};

/* What its ARB/MUX must do, in this order. */
enum vlsm_action {
    SEND_STATUS = 1, /* of `state` */
    SEND_ACTIVE_STATUS = 2,
    SEND_REQUEST = 4, /* for `wanted` */
    ACTIVATE = 8,
    FORCE_RECOVERY = 16,
};

struct vlsm {
    enum vlsm_phase phase;
    enum almp_state state; /* until the exchange after Recovery is over, the one from before */
    enum almp_state wanted;
};

/* The state that an ALMP names, with L1.0 for any other form of L1. */
enum almp_state flitsim_vlsm_state_in(uint64_t almp);

/* These two return enum vlsm_action bits. `about` is the state that WANTS_SLEEP wants. */
unsigned flitsim_vlsm_step(struct vlsm *vlsm, enum vlsm_event event, enum almp_state about);
unsigned flitsim_vlsm_hear(struct vlsm *vlsm, uint64_t almp, bool may_sleep);

static inline bool flitsim_vlsm_sleeps(const struct vlsm *vlsm)
{
    return vlsm->phase == PHASE_RESTING && vlsm->state != VLSM_RESET;
}

#endif
