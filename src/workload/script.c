#include "workload/script.h"

const struct script_step *flitsim_script_next(const struct script *script,
                                              struct script_cursor *cursor)
{
    while (cursor->next < script->step_count) {
        const struct script_step *step = &script->steps[cursor->next++];

        if (step->verb == VERB_REPEAT) {
            assert(cursor->depth < MOST_SCRIPT_DEPTH && step->amount > 0);
            cursor->loops[cursor->depth].first = cursor->next;
            cursor->loops[cursor->depth++].left = step->amount;
        } else if (step->verb != VERB_END) {
            return step;
        } else if (--cursor->loops[cursor->depth - 1].left > 0) {
            cursor->next = (uint32_t)cursor->loops[cursor->depth - 1].first;
        } else {
            cursor->loops[--cursor->depth].first = 0;
        }
    }
    return NULL;
}

bool flitsim_script_keeps_order(const struct script_step *earlier, const struct script_step *later,
                                bool ordered)
{
    if (flitsim_script_blocks(earlier) || flitsim_script_drains(later))
        return true;
    if (later->verb == VERB_DELAY)
        return false;
    return (ordered && flitsim_script_writes(later)) ||
           (earlier->buffer == later->buffer && earlier->address == later->address);
}
