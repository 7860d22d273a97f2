#include "genz/endpoint/screens.h"

static unsigned rnr_nak(unsigned epoch)
{
    return epoch == 0 ? REASON_RNR_EPOCH0 : REASON_RNR_EPOCH1;
}

/* The time-out keeps a Requester that has given up from blocking the rest. */
static void advance(struct genz_screens *screens, uint64_t now_ps, uint64_t timeout_ps)
{
    uint64_t *current = &screens->waiting[screens->epoch];

    if (now_ps - screens->heard_ps > timeout_ps)
        *current = 0;
    if (*current == 0 && screens->waiting[1 - screens->epoch] > 0) {
        screens->epoch = 1 - screens->epoch;
        screens->heard_ps = now_ps;
        screens->epochs++;
    }
}

unsigned flitsim_genz_screen(struct genz_screens *screens, enum genz_screen screen, bool has_room,
                             uint64_t now_ps, uint64_t timeout_ps)
{
    if (LIKELY(has_room && (screens->waiting[0] | screens->waiting[1]) == 0))
        return REASON_NO_ERROR;
    advance(screens, now_ps, timeout_ps);

    unsigned current = screens->epoch;
    unsigned quoted = screen == SCREEN_EPOCH1;

    /* One that quotes an empty epoch was not counted, and starts anew. */
    if (screen == SCREEN_NONE || screens->waiting[quoted] == 0) {
        if (has_room && screens->waiting[current] == 0)
            return REASON_NO_ERROR;
        screens->waiting[1 - current]++;
        return rnr_nak(1 - current);
    }
    if (quoted != current)
        return rnr_nak(quoted);
    screens->heard_ps = now_ps;
    if (!has_room)
        return rnr_nak(current);
    screens->waiting[current]--;
    return REASON_NO_ERROR;
}

void flitsim_genz_note_turn(struct genz_fairness *fairness, struct genz_notes *notes, bool admitted)
{
    if (!admitted && notes->turn == 0) {
        notes->turn = 1 + fairness->admitted;
        fairness->most_waiting = max_u64(fairness->most_waiting, ++fairness->waiting);
    } else if (admitted && UNLIKELY(notes->turn != 0)) {
        uint64_t passed = 1 + fairness->admitted - min_u64(notes->turn, 1 + fairness->admitted);

        fairness->most_passed = max_u64(fairness->most_passed, passed);
        fairness->starved += passed > 2 * fairness->most_waiting;
        fairness->waiting -= fairness->waiting > 0;
    }
    fairness->admitted += admitted;
}
