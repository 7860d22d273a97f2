#include "cxl/link/vlsm.h"

/* What becomes of `state` and `wanted`. */
enum change {
    STAY,
    RISE, /* L1 is left through Retrain, and L2 through Reset */
    WANT,
    ENTER,
};

/* An ALMP without a row forces Recovery. Another event without one changes nothing. */
static const struct row {
    enum vlsm_phase phase;
    enum vlsm_event event;
    enum vlsm_phase next;
    enum change change;
    unsigned actions;
} rows[] = {
    /* clang-format off */
    { PHASE_RESTING,  WANTS_ACTIVE,        PHASE_ASKING,   RISE,  SEND_REQUEST },
    { PHASE_RESTING,  ASKED_ACTIVE,        PHASE_ANSWERED, RISE,  SEND_ACTIVE_STATUS | SEND_REQUEST },
    { PHASE_ASKING,   ASKED_ACTIVE,        PHASE_ANSWERED, STAY,  SEND_ACTIVE_STATUS },
    { PHASE_ASKING,   TOLD_ACTIVE,         PHASE_GRANTED,  STAY,  0 },
    { PHASE_ANSWERED, TOLD_ACTIVE,         PHASE_RUNNING,  ENTER, ACTIVATE },
    { PHASE_GRANTED,  ASKED_ACTIVE,        PHASE_RUNNING,  ENTER, SEND_STATUS | ACTIVATE },

    { PHASE_RUNNING,  WANTS_SLEEP,         PHASE_DOZING,   WANT,  SEND_REQUEST },
    { PHASE_RUNNING,  ASKED_SLEEP,         PHASE_RESTING,  ENTER, SEND_STATUS },
    { PHASE_RUNNING,  ASKED_SLEEP_IN_VAIN, PHASE_RUNNING,  STAY,  0 },
    { PHASE_DOZING,   TOLD_SLEEP,          PHASE_RESTING,  ENTER, 0 },
    { PHASE_DOZING,   GETS_NO_ANSWER,      PHASE_RUNNING,  STAY,  0 },

    { PHASE_RESTING,  PHY_RECOVERED,       PHASE_SYNCING,  STAY,  SEND_STATUS },
    { PHASE_ASKING,   PHY_RECOVERED,       PHASE_SYNCING,  STAY,  SEND_STATUS },
    { PHASE_ANSWERED, PHY_RECOVERED,       PHASE_SYNCING,  STAY,  SEND_STATUS },
    { PHASE_GRANTED,  PHY_RECOVERED,       PHASE_SYNCING,  STAY,  SEND_STATUS },
    { PHASE_RUNNING,  PHY_RECOVERED,       PHASE_SYNCING,  STAY,  SEND_STATUS },
    { PHASE_DOZING,   PHY_RECOVERED,       PHASE_SYNCING,  STAY,  SEND_STATUS },
    { PHASE_SYNCING,  PHY_RECOVERED,       PHASE_SYNCING,  STAY,  SEND_STATUS },
    { PHASE_SYNCING,  SYNCED_ACTIVE,       PHASE_RUNNING,  ENTER, ACTIVATE },
    /* Both link layers have something to say after Recovery, so they want to be active. */
    { PHASE_SYNCING,  SYNCED_INACTIVE,     PHASE_ASKING,   RISE,  SEND_REQUEST },
    /* clang-format on */
};

/* The exchange of status after Recovery. Other pairs are undefined. */
static const struct {
    enum almp_state sent;
    enum almp_state received;
    enum almp_state result;
} resolutions[] = {
    /* clang-format off */
    { VLSM_RESET,   VLSM_RESET,   VLSM_RESET },
    { VLSM_RESET,   VLSM_ACTIVE,  VLSM_ACTIVE },
    { VLSM_RESET,   VLSM_L2,      VLSM_RESET },
    { VLSM_ACTIVE,  VLSM_RESET,   VLSM_ACTIVE },
    { VLSM_ACTIVE,  VLSM_ACTIVE,  VLSM_ACTIVE },
    { VLSM_ACTIVE,  VLSM_RETRAIN, VLSM_ACTIVE },
    { VLSM_ACTIVE,  VLSM_L1_0,    VLSM_RETRAIN },
    { VLSM_ACTIVE,  VLSM_L2,      VLSM_RESET },
    { VLSM_RETRAIN, VLSM_ACTIVE,  VLSM_ACTIVE },
    { VLSM_RETRAIN, VLSM_RETRAIN, VLSM_RETRAIN },
    { VLSM_RETRAIN, VLSM_L1_0,    VLSM_RETRAIN },
    { VLSM_L1_0,    VLSM_ACTIVE,  VLSM_L1_0 },
    { VLSM_L1_0,    VLSM_RETRAIN, VLSM_L1_0 },
    { VLSM_L1_0,    VLSM_L1_0,    VLSM_L1_0 },
    { VLSM_L2,      VLSM_ACTIVE,  VLSM_L2 },
    { VLSM_L2,      VLSM_RESET,   VLSM_L2 },
    { VLSM_L2,      VLSM_L2,      VLSM_L2 },
    /* clang-format on */
};

static void apply(struct vlsm *vlsm, enum change change, enum almp_state about)
{
    if (change == RISE) {
        bool reset = vlsm->state == VLSM_RESET || vlsm->state == VLSM_L2;

        vlsm->state = reset ? VLSM_RESET : VLSM_RETRAIN;
        vlsm->wanted = VLSM_ACTIVE;
    } else if (change == WANT) {
        vlsm->wanted = about;
    } else if (change == ENTER) {
        vlsm->state = about;
    }
}

unsigned flitsim_vlsm_step(struct vlsm *vlsm, enum vlsm_event event, enum almp_state about)
{
    for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++) {
        if (row->phase == vlsm->phase && row->event == event) {
            vlsm->phase = row->next;
            apply(vlsm, row->change, about);
            return row->actions;
        }
    }
    return event >= ASKED_ACTIVE ? FORCE_RECOVERY : 0;
}

static enum vlsm_event resolve(struct vlsm *vlsm, enum almp_state received)
{
    for (size_t i = 0; i < COUNT_OF(resolutions); i++) {
        if (resolutions[i].sent == vlsm->state && resolutions[i].received == received) {
            vlsm->state = resolutions[i].result;
            return vlsm->state == VLSM_ACTIVE ? SYNCED_ACTIVE : SYNCED_INACTIVE;
        }
    }
    return NONSENSE;
}

enum almp_state flitsim_vlsm_state_in(uint64_t almp)
{
    enum almp_state state = (enum almp_state)flitsim_bits_get(&almp, ALMP_STATE);

    return state == VLSM_DEEPEST || (state > VLSM_L1_0 && state <= VLSM_L1_3) ? VLSM_L1_0 : state;
}

unsigned flitsim_vlsm_hear(struct vlsm *vlsm, uint64_t almp, bool may_sleep)
{
    enum almp_state about = flitsim_vlsm_state_in(almp);
    bool request = flitsim_bits_get(&almp, ALMP_REQUEST);
    enum vlsm_event event = NONSENSE;

    if (vlsm->phase == PHASE_SYNCING && !request) {
        event = resolve(vlsm, about);
        about = vlsm->state;
    } else if (about == VLSM_ACTIVE) {
        event = request ? ASKED_ACTIVE : TOLD_ACTIVE;
    } else if (request && (about == VLSM_L1_0 || about == VLSM_L2)) {
        event = may_sleep ? ASKED_SLEEP : ASKED_SLEEP_IN_VAIN;
    } else if (!request && about == vlsm->wanted) {
        event = TOLD_SLEEP;
    }
    return flitsim_vlsm_step(vlsm, event, about);
}
