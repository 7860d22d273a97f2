/* Finds the states that can reach a quiescent one.
 *
 * Keeping every edge would take more memory than the states do. So each state keeps one, its hint,
 * and following hints settles nearly all of them. The others are expanded again, in sweeps, until a
 * sweep settles none. */
#include "verify/explorer.h"

#define STATES_PER_REPORT 16384U

/* Walks until it meets a state that it knows. If that one is live, so is the whole way there. */
static void follow_hints(struct explorer *explorer, uint32_t first)
{
    uint8_t *marks = explorer->marks;
    uint32_t last = first;

    for (; !(marks[last] & (LIVE | FOLLOWED)); last = explorer->hints[last])
        marks[last] |= FOLLOWED;
    if (marks[last] & LIVE)
        for (uint32_t state = first; state != last; state = explorer->hints[state])
            marks[state] |= LIVE;
}

static bool has_live_successor(struct explorer *explorer, uint32_t state)
{
    if (explorer->marks[explorer->hints[state]] & LIVE)
        return true;

    const struct successors *successors =
        flitsim_expand(&explorer->workers[0], flitsim_state_at(&explorer->set, state));

    for (size_t i = 0; i < successors->count; i++)
        if (explorer->marks[flitsim_number_after(explorer, successors, i)] & LIVE)
            return true;
    return false;
}

bool flitsim_mark_live_states(struct explorer *explorer)
{
    uint32_t count = (uint32_t)flitsim_state_set_count(&explorer->set);
    uint64_t examined = 0;

    for (uint32_t state = 0; state < count; state++) {
        if (state % STATES_PER_REPORT == 0 && !flitsim_explorer_goes_on(explorer, 0, true))
            return false;
        follow_hints(explorer, state);
    }
    for (bool settled_any = true; settled_any;) {
        settled_any = false;

        /* Deepest first, since most steps lead deeper. */
        for (uint32_t state = count; state-- > 0;) {
            if (explorer->marks[state] & LIVE)
                continue;
            if (++examined % STATES_PER_REPORT == 0 && !flitsim_explorer_goes_on(explorer, 0, true))
                return false;
            if (has_live_successor(explorer, state)) {
                explorer->marks[state] |= LIVE;
                settled_any = true;
            }
        }
    }
    return true;
}
