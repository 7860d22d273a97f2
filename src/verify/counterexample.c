/* Finds the way to a fault whose depth is known.
 *
 * States keep no parents, which would depend on the threads' timing and, under symmetry, change
 * the agents' names from step to step. Instead the model runs again from its initial state, depth
 * first, taking only steps that lead one level deeper and to a state that was not yet tried. */
#include "verify/explorer.h"

struct walk {
    struct explorer *explorer;
    struct counterexample *path;
    size_t *next_steps; /* by depth: the first that has not been tried */
    size_t depth;
    uint32_t number; /* of the state that it came to last */
};

static uint64_t *state_at_depth(const struct walk *walk, size_t depth)
{
    return &walk->path->states[depth * walk->explorer->model->state_words];
}

static bool go_deeper(struct walk *walk, const struct successors *successors)
{
    struct explorer *explorer = walk->explorer;
    size_t words = successors->state_words;

    for (size_t i = walk->next_steps[walk->depth]; i < successors->count; i++) {
        uint32_t number = flitsim_number_after(explorer, successors, i);

        assert(number != NO_STATE); /* or else symmetric states have different canonical forms */
        if (number < explorer->level_starts[walk->depth + 1] || (explorer->marks[number] & TRIED))
            continue;
        explorer->marks[number] |= TRIED;
        walk->number = number;
        walk->path->labels[walk->depth] = successors->steps[i].label;
        walk->next_steps[walk->depth++] = i + 1;
        walk->next_steps[walk->depth] = 0;
        memcpy(state_at_depth(walk, walk->depth), &successors->states[i * words],
               words * sizeof(uint64_t));
        return true;
    }
    return false;
}

/* Ends the path, if the state that the walk has just come to has the fault. */
static bool arrive(const struct walk *walk, enum fault fault, const struct successors *successors)
{
    struct counterexample *path = walk->path;
    uint8_t marks = walk->explorer->marks[walk->number];

    path->stuck = fault != ILLEGAL_STEP;
    path->length = walk->depth;
    if (path->stuck) {
        path->invariant = fault == DEADLOCK ? "deadlock" : "liveness";
        return !(marks & LIVE) && (fault == NOT_LIVE || successors->count == 0);
    }
    for (size_t i = 0; i < successors->count; i++) {
        if (successors->steps[i].invariant != NULL) {
            path->invariant = successors->steps[i].invariant;
            path->labels[path->length++] = successors->steps[i].label;
            return true;
        }
    }
    return false;
}

bool flitsim_find_counterexample(struct explorer *explorer, enum fault fault, size_t depth,
                                 struct arena *arena, struct counterexample *out)
{
    const struct model *model = explorer->model;
    struct walk walk = { .explorer = explorer, .path = out };

    walk.next_steps = ARENA_ARRAY(arena, size_t, depth + 1);
    out->labels = ARENA_ARRAY(arena, uint32_t, depth + 1);
    out->states = ARENA_ARRAY(arena, uint64_t, (depth + 1) * model->state_words);
    if (walk.next_steps == NULL || out->labels == NULL || out->states == NULL)
        return false;

    model->initial(model, out->states);
    for (;;) {
        const struct successors *successors =
            flitsim_expand(&explorer->workers[0], state_at_depth(&walk, walk.depth));

        if (walk.depth == depth && arrive(&walk, fault, successors))
            return true;
        if (walk.depth == depth || !go_deeper(&walk, successors)) {
            assert(walk.depth > 0);
            walk.depth--;
        }
    }
}
