/* A finite system, as the search sees it: packed states, and the steps between them.
 *
 * A model embeds `struct model`. It does not change once it is built, and all threads call it at
 * once. */
#ifndef FLITSIM_VERIFY_MODEL_H
#define FLITSIM_VERIFY_MODEL_H

#include "base/sequence.h"
#include "base/text.h"

/* A state is `state_words` 64-bit words. States are compared as such, so whatever does not matter
 * in one, unused bits too, is zero. */
#define MOST_STATE_WORDS 72U
#define MOST_SUCCESSORS 512U

struct step {
    uint32_t label;        /* the model's own; it tells this step from the others of its state */
    const char *invariant; /* the one that the step breaks, such as "single-writer"; or NULL */
};

/* The steps from one state. Each thread has its own. */
struct successors {
    size_t count;
    size_t state_words;
    struct step steps[MOST_SUCCESSORS];
    uint64_t *states; /* where each step leads, one after another */
    uint64_t *fired;  /* `row_count` counters; the model adds one for each row that it runs */
};

/* Adds a step, and returns the place for its state. The caller fills in every word. */
static inline uint64_t *flitsim_add_step(struct successors *out, uint32_t label)
{
    assert(out->count < MOST_SUCCESSORS);
    out->steps[out->count] = (struct step){ .label = label };
    return &out->states[out->count++ * out->state_words];
}

/* Adds a step that is illegal, or that leads to an illegal state. `invariant` is a literal. */
static inline void flitsim_add_violation(struct successors *out, uint32_t label,
                                         const char *invariant)
{
    assert(out->count < MOST_SUCCESSORS);
    out->steps[out->count++] = (struct step){ .label = label, .invariant = invariant };
}

/* Where a model tells of a step. Its sentences have neither a capital nor a full stop. */
struct narration {
    struct sequence *diagram; /* for the step's arrows and notes; the step's number is set */
    struct text *step;        /* "dev0 takes GO-S and goes from IS_GD to IS_D" */
    struct text *detail;      /* of a violation: "dev1 holds the line in E while dev0 holds ..." */
};

struct model {
    size_t state_words;
    size_t row_count; /* of all its tables together */

    /* The initial state is legal. */
    void (*initial)(const struct model *model, uint64_t *state);

    /* Adds every step from `state`, always in the same order. The search is quickest if the first
     * step is one towards quiescence: the delivery of a message, rather than a new request. */
    void (*expand)(const struct model *model, const uint64_t *state, struct successors *out);

    /* Replaces a state by the one that stands for all those symmetric to it. May be NULL. */
    void (*canonicalize)(const struct model *model, uint64_t *state);

    /* Whether every request has finished. Any other state must be able to reach such a one. */
    bool (*is_quiescent)(const struct model *model, const uint64_t *state);

    /* The rest is only for reports. */

    /* Adds a column for each participant. */
    void (*add_columns)(const struct model *model, struct sequence *diagram);

    /* Tells of a step that expand() gave for `state`. */
    void (*describe_step)(const struct model *model, const uint64_t *state, uint32_t label,
                          const struct narration *narration);

    /* Says who waits for what in a state that is not quiescent: "dev0 waits in IS_GD". */
    void (*describe_waiting)(const struct model *model, const uint64_t *state, struct text *out);

    /* Names a row by its counter, or returns false if this system has no use for that row, as for
     * those of a Type 2 device where there is none. May be NULL if `row_count` is zero. */
    bool (*describe_row)(const struct model *model, size_t row, struct text *out);
};

#endif
