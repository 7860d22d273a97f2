#include "workload/script.h"

#include "workload/program.h"

struct reader {
    struct program program;
    const struct script *script;
    struct script_cursor cursor;
};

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

static const struct script_step *next_step(struct program *program, struct script_step *spare)
{
    struct reader *reader = CONTAINER_OF(program, struct reader, program);

    (void)spare;
    return flitsim_script_next(reader->script, &reader->cursor);
}

struct program *flitsim_script_program_new(struct sim *sim, const struct script *script)
{
    struct reader *reader = ARENA_NEW(&sim->arena, struct reader);

    if (reader == NULL)
        return NULL;
    reader->program.next = next_step;
    reader->script = script;
    return &reader->program;
}
