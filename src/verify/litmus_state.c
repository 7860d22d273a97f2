#include "verify/litmus_state.h"

bool flitsim_litmus_may_begin(const struct litmus_operation *operation, uint64_t done)
{
    uint64_t in_flight = (uint64_t)__builtin_popcountll(operation->earlier & ~done);

    return (operation->after & ~done) == 0 && in_flight < operation->workload->schedule.outstanding;
}

/* Labels the moves from `first` on. */
static void attribute(struct choices *choices, size_t first, size_t line, size_t operation)
{
    for (size_t i = first; i < choices->moves.count; i++) {
        choices->line_of[i] = (uint8_t)line;
        choices->begins[i] = (uint8_t)operation;
    }
}

static void add_beginnings(const struct litmus_plan *plan, size_t index, struct choices *choices)
{
    const struct litmus_operation *operation = &plan->operations[index];
    const struct line_system *system = &plan->lines[operation->line].system;
    const struct line *line = &choices->lines[operation->line];
    struct line_moves *moves = &choices->moves;
    size_t first = moves->count;

    if (operation->event == NO_EVENT) {
        assert(first < MOST_SUCCESSORS);
        moves->moves[moves->count++] = flitsim_line_flip(system);
    } else {
        flitsim_line_operations(system, line, operation->agent, 1U << operation->event, moves);
    }
    if (moves->count == first) { /* the line has to go first, if the agent is not just busy */
        flitsim_line_operations(system, line, operation->agent, 1U << EVICT, moves);
        index = NO_OPERATION;
    }
    attribute(choices, first, operation->line, index);
}

static void add_tlp_move(struct choices *choices, unsigned kind, size_t operation)
{
    size_t first = choices->moves.count++;

    assert(first < MOST_SUCCESSORS);
    choices->moves.moves[first] = (struct line_move){ .kind = (uint8_t)kind };
    attribute(choices, first, 0, operation);
}

/* A script sends its requests in order. */
static void add_tlp_moves(const struct litmus_plan *plan, const uint64_t *state,
                          struct choices *choices)
{
    const uint8_t *tlps = flitsim_litmus_tlps_in(plan, state);
    uint64_t unsent = plan->on_io & flitsim_litmus_unfinished(plan, state) &
                      ~flitsim_litmus_tlps_in_flight(plan, tlps);

    for (size_t place = 0; place < flitsim_litmus_tlp_room(plan) && tlps[place] != 0; place++) {
        size_t index = flitsim_litmus_tlp_operation(tlps[place]);

        if ((state[OPEN] >> index & 1) || !flitsim_litmus_tlp_may_arrive(plan, tlps, place))
            continue;
        if (flitsim_litmus_tlp_role(tlps[place]) == REQUEST_TLP)
            add_beginnings(plan, index, choices);
        else
            add_tlp_move(choices, TAKE_COMPLETION, index);
    }
    for (uint64_t rest = unsent; rest != 0; rest &= rest - 1) {
        size_t index = (size_t)__builtin_ctzll(rest);

        if ((plan->operations[index].earlier & unsent) == 0 &&
            flitsim_litmus_may_begin(&plan->operations[index], state[DONE]))
            add_tlp_move(choices, SEND_REQUEST, index);
    }
}

void flitsim_litmus_list_choices(const struct litmus_plan *plan, const uint64_t *state,
                                 struct choices *choices)
{
    choices->moves.count = 0;
    for (size_t line = 0; line < plan->line_count; line++) {
        const struct line_system *system = &plan->lines[line].system;
        size_t first = choices->moves.count;

        flitsim_line_load(system, &choices->lines[line],
                          &state[flitsim_litmus_word_of_line(plan, line)]);
        flitsim_line_deliveries(system, &choices->lines[line], &choices->moves);
        attribute(choices, first, line, NO_OPERATION);
    }
    add_tlp_moves(plan, state, choices);
    for (uint64_t rest = flitsim_litmus_unfinished(plan, state) & ~state[OPEN] & ~plan->on_io;
         rest != 0; rest &= rest - 1) {
        size_t index = (size_t)__builtin_ctzll(rest);

        if (flitsim_litmus_may_begin(&plan->operations[index], state[DONE]))
            add_beginnings(plan, index, choices);
    }
}
