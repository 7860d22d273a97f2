/* A state of a litmus test, and the choices that it leaves. It is the scripts' progress, each line,
 * a byte for each observed operation, and the TLPs. */
#ifndef FLITSIM_VERIFY_LITMUS_STATE_H
#define FLITSIM_VERIFY_LITMUS_STATE_H

#include "verify/litmus_tlps.h"

#define NO_OPERATION UINT8_MAX

/* The words of the progress. The first three are sets of operations. */
enum {
    DONE,       /* to its script: a posted write is, once it is sent */
    OPEN,       /* at its agent */
    OVERLAPPED, /* loads during which a store took effect */
    LATEST,     /* a byte for each line */
    FIRST_LINE,
};

_Static_assert(FIRST_LINE + MOST_LITMUS_LINES * (1 + MOST_LINE_AGENTS) +
                       2 * MOST_LITMUS_OPERATIONS / sizeof(uint64_t) <=
                   MOST_STATE_WORDS,
               "a state is too large");

/* The kinds of a move that is of no line, beside those of enum line_move_kind. */
enum {
    SEND_REQUEST = FLIP_BIAS + 1,
    TAKE_COMPLETION,
};

/* A step's label is its index here. */
struct choices {
    struct line lines[MOST_LITMUS_LINES];
    struct line_moves moves;
    uint8_t line_of[MOST_SUCCESSORS];
    uint8_t begins[MOST_SUCCESSORS]; /* an operation, or NO_OPERATION; or whose TLP moves */
};

static inline size_t flitsim_litmus_word_of_line(const struct litmus_plan *plan, size_t line)
{
    return FIRST_LINE + line * (1 + plan->options.devices + plan->options.cores);
}

/* In bytes from the start of a state. */
static inline size_t flitsim_litmus_place_of_tlps(const struct litmus_plan *plan)
{
    return flitsim_litmus_word_of_line(plan, plan->line_count) * sizeof(uint64_t) +
           (size_t)__builtin_popcountll(plan->observed);
}

static inline const uint8_t *flitsim_litmus_tlps_in(const struct litmus_plan *plan,
                                                    const uint64_t *state)
{
    return (const uint8_t *)state + flitsim_litmus_place_of_tlps(plan);
}

static inline uint64_t flitsim_litmus_unfinished(const struct litmus_plan *plan,
                                                 const uint64_t *state)
{
    return flitsim_ones((unsigned)plan->operation_count) & ~state[DONE];
}

bool flitsim_litmus_may_begin(const struct litmus_operation *operation, uint64_t done);

void flitsim_litmus_list_choices(const struct litmus_plan *plan, const uint64_t *state,
                                 struct choices *choices);

#endif
