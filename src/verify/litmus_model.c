/* A state is the scripts' progress, then each line, then a byte for each observed operation. */
#include "verify/litmus_model.h"

#define NO_OPERATION UINT8_MAX

/* The words of the progress. The first three are sets of operations. */
enum {
    DONE,
    OPEN,
    OVERLAPPED, /* loads during which a store took effect */
    LATEST,     /* a byte for each line */
    FIRST_LINE,
};

_Static_assert(FIRST_LINE + MOST_LITMUS_LINES * (1 + MOST_LINE_AGENTS) +
                       MOST_LITMUS_OPERATIONS / sizeof(uint64_t) <=
                   MOST_STATE_WORDS,
               "a state is too large");

/* A step's label is its index here. */
struct choices {
    struct line lines[MOST_LITMUS_LINES];
    struct line_moves moves;
    uint8_t line_of[MOST_SUCCESSORS];
    uint8_t begins[MOST_SUCCESSORS]; /* an operation, or NO_OPERATION */
};

/* A step under way. */
struct turn {
    struct line_hooks hooks;
    const struct litmus_model *litmus;
    uint64_t *state;
    size_t line;
    struct line after;

    uint8_t performed; /* an operation, or NO_OPERATION */
    struct effect effect;
    bool polls_again;
    const char *broken;
};

static const struct litmus_model *litmus_of(const struct model *model)
{
    return CONTAINER_OF(model, const struct litmus_model, model);
}

static size_t word_of_line(const struct litmus_plan *plan, size_t line)
{
    return FIRST_LINE + line * (1 + plan->options.devices + plan->options.cores);
}

const uint8_t *flitsim_litmus_returned(const struct litmus_model *model, const uint64_t *state)
{
    return (const uint8_t *)&state[word_of_line(model->plan, model->plan->line_count)];
}

static uint64_t unfinished(const struct litmus_plan *plan, const uint64_t *state)
{
    return flitsim_ones((unsigned)plan->operation_count) & ~state[DONE];
}

/* As a set. It is empty during an eviction that only makes way for an operation. */
static uint64_t open_operation(const struct turn *turn, unsigned agent)
{
    const struct litmus_plan *plan = turn->litmus->plan;

    return turn->state[OPEN] & plan->lines[turn->line].operations & plan->agent_operations[agent];
}

static void note_store(struct turn *turn)
{
    const struct litmus_plan *plan = turn->litmus->plan;

    ((uint8_t *)&turn->state[LATEST])[turn->line] = turn->effect.contents;
    for (unsigned agent = 0; agent < plan->lines[turn->line].system.agent_count; agent++)
        if (turn->after.agents[agent].access == ACCESS_READ)
            turn->state[OVERLAPPED] |= open_operation(turn, agent);
}

static uint8_t perform(struct line_hooks *hooks, unsigned agent, enum line_access access,
                       uint8_t value)
{
    struct turn *turn = CONTAINER_OF(hooks, struct turn, hooks);
    const struct litmus_plan *plan = turn->litmus->plan;
    uint64_t open = open_operation(turn, agent);
    uint8_t latest = ((const uint8_t *)&turn->state[LATEST])[turn->line];

    assert(open != 0);
    turn->performed = (uint8_t)__builtin_ctzll(open);
    turn->effect = flitsim_litmus_effect(turn->litmus->values, plan, turn->performed, value);

    const struct litmus_operation *operation = &plan->operations[turn->performed];
    uint8_t *returned = (uint8_t *)&turn->state[word_of_line(plan, plan->line_count)];

    turn->polls_again = turn->effect.unexpected && operation->step->verb == VERB_WAIT;
    if (turn->effect.overflow)
        turn->broken = "too-many-values";
    else if (access != ACCESS_REPLACE && value != latest && !(turn->state[OVERLAPPED] & open))
        turn->broken = "data-value";
    else if (turn->effect.unexpected && !turn->polls_again && turn->litmus->checks_expectations)
        turn->broken = EXPECTED_VALUE;
    if (plan->observed & open)
        returned[operation->slot] = turn->effect.returned;
    if (access != ACCESS_READ)
        note_store(turn);
    return turn->effect.contents;
}

/* A load performs and completes in one step. No operation fails, as the memory refuses none. */
static void complete(struct line_hooks *hooks, unsigned agent, bool failed)
{
    struct turn *turn = CONTAINER_OF(hooks, struct turn, hooks);
    uint64_t open = open_operation(turn, agent);

    assert(!failed);
    turn->state[OPEN] &= ~open;
    turn->state[OVERLAPPED] &= ~open;
    if (!turn->polls_again)
        turn->state[DONE] |= open;
}

static bool may_begin(const struct litmus_operation *operation, uint64_t done)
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

static void list_choices(const struct litmus_plan *plan, const uint64_t *state,
                         struct choices *choices)
{
    choices->moves.count = 0;
    for (size_t line = 0; line < plan->line_count; line++) {
        const struct line_system *system = &plan->lines[line].system;
        size_t first = choices->moves.count;

        flitsim_line_load(system, &choices->lines[line], &state[word_of_line(plan, line)]);
        flitsim_line_deliveries(system, &choices->lines[line], &choices->moves);
        attribute(choices, first, line, NO_OPERATION);
    }
    for (uint64_t rest = unfinished(plan, state) & ~state[OPEN]; rest != 0; rest &= rest - 1) {
        size_t index = (size_t)__builtin_ctzll(rest);

        if (may_begin(&plan->operations[index], state[DONE]))
            add_beginnings(plan, index, choices);
    }
}

/* `turn` has its model and a copy of the state, which this changes. */
static void take_step(struct turn *turn, const struct choices *choices, size_t label)
{
    const struct litmus_plan *plan = turn->litmus->plan;
    struct line_move move = choices->moves.moves[label];
    const struct line_system *system = &plan->lines[choices->line_of[label]].system;
    size_t begun = choices->begins[label];

    turn->hooks = (struct line_hooks){ .perform = perform, .complete = complete };
    turn->line = choices->line_of[label];
    turn->after = choices->lines[turn->line];
    turn->performed = NO_OPERATION;
    if (move.kind == FLIP_BIAS) {
        turn->after.memory.device_bias =
            plan->operations[begun].step->operation == OP_SET_DEVICE_BIAS;
        turn->state[DONE] |= UINT64_C(1) << begun;
    } else {
        if (begun != NO_OPERATION)
            turn->state[OPEN] |= UINT64_C(1) << begun;

        const char *broken = flitsim_line_step(system, &turn->after, move, &turn->hooks);

        if (broken != NULL)
            turn->broken = broken;
    }
    flitsim_line_save(system, &turn->after, &turn->state[word_of_line(plan, turn->line)]);
}

static void expand(const struct model *model, const uint64_t *state, struct successors *out)
{
    struct choices choices;

    list_choices(litmus_of(model)->plan, state, &choices);
    for (uint32_t label = 0; label < choices.moves.count; label++) {
        struct turn turn = { .litmus = litmus_of(model), .state = flitsim_add_step(out, label) };

        memcpy(turn.state, state, model->state_words * sizeof(*state));
        take_step(&turn, &choices, label);
        out->steps[out->count - 1].invariant = turn.broken;
    }
}

static void initial(const struct model *model, uint64_t *state)
{
    const struct litmus_plan *plan = litmus_of(model)->plan;

    memset(state, 0, model->state_words * sizeof(*state));
    for (size_t i = 0; i < plan->line_count; i++) {
        struct line line;

        flitsim_line_init(&line, 0);
        line.memory.device_bias = plan->lines[i].device_bias;
        flitsim_line_save(&plan->lines[i].system, &line, &state[word_of_line(plan, i)]);
    }
}

static bool is_quiescent(const struct model *model, const uint64_t *state)
{
    const struct litmus_plan *plan = litmus_of(model)->plan;
    bool quiescent = unfinished(plan, state) == 0;

    for (size_t i = 0; i < plan->line_count && quiescent; i++) {
        struct line line;

        flitsim_line_load(&plan->lines[i].system, &line, &state[word_of_line(plan, i)]);
        quiescent = flitsim_line_is_quiescent(&plan->lines[i].system, &line);
    }
    return quiescent;
}

static void add_columns(const struct model *model, struct sequence *diagram)
{
    flitsim_line_add_columns(&litmus_of(model)->plan->lines[0].system, diagram);
}

static void describe_effect(const struct turn *turn, const struct narration *narration)
{
    const struct litmus_plan *plan = turn->litmus->plan;
    const struct litmus_operation *operation = &plan->operations[turn->performed];
    const struct script_step *step = operation->step;
    const char *name = operation->workload->entry.name;
    struct value_text returned =
        flitsim_litmus_value_text(turn->litmus->values->bytes[turn->effect.returned], LINE_BYTES);

    if (step->verb == VERB_WAIT || (plan->observed >> turn->performed & 1)) {
        flitsim_sequence_note(narration->diagram, operation->agent, "gets %s", returned.text);
        flitsim_text_printf(narration->step, "; '%s' gets %s", step->text, returned.text);
    } else {
        flitsim_sequence_note(narration->diagram, operation->agent, "%s", step->text);
        flitsim_text_printf(narration->step, "; '%s' takes effect", step->text);
    }
    if (turn->broken == NULL || narration->detail->length != 0)
        return;
    if (strcmp(turn->broken, EXPECTED_VALUE) == 0)
        flitsim_text_printf(narration->detail, "at '%s', %s expects %s but gets %s", step->text,
                            name, flitsim_litmus_value_text(step->expected, step->data.size).text,
                            returned.text);
    else
        flitsim_text_printf(narration->detail, "at '%s', %s finds a stale copy of %s", step->text,
                            name, plan->lines[turn->line].name);
}

static void describe_step(const struct model *model, const uint64_t *state, uint32_t label,
                          const struct narration *narration)
{
    const struct litmus_plan *plan = litmus_of(model)->plan;
    uint64_t next[MOST_STATE_WORDS];
    struct turn turn = { .litmus = litmus_of(model), .state = next };
    struct choices choices;

    memcpy(next, state, model->state_words * sizeof(*state));
    list_choices(plan, state, &choices);
    take_step(&turn, &choices, label);
    flitsim_line_describe_step(&plan->lines[turn.line].system, &choices.lines[turn.line],
                               &turn.after, choices.moves.moves[label], turn.broken,
                               plan->lines[turn.line].name, narration);
    if (turn.performed != NO_OPERATION)
        describe_effect(&turn, narration);
}

/* The operations that are under way or could begin, and every wait that is still to come. */
static void describe_waiting(const struct model *model, const uint64_t *state, struct text *out)
{
    const struct litmus_plan *plan = litmus_of(model)->plan;
    const char *joint = "";

    for (uint64_t rest = unfinished(plan, state); rest != 0; rest &= rest - 1) {
        const struct litmus_operation *operation = &plan->operations[__builtin_ctzll(rest)];

        if (operation->step->verb != VERB_WAIT && !may_begin(operation, state[DONE]))
            continue;
        flitsim_text_printf(out, "%s%s has yet to finish '%s'", joint,
                            operation->workload->entry.name, operation->step->text);
        joint = ", ";
    }
}

void flitsim_litmus_model_init(struct litmus_model *model, const struct litmus_plan *plan,
                               struct litmus_values *values)
{
    size_t observed = (size_t)__builtin_popcountll(plan->observed);

    *model = (struct litmus_model){
        .model = { .state_words = word_of_line(plan, plan->line_count) + (observed + 7) / 8,
                   .initial = initial,
                   .expand = expand,
                   .is_quiescent = is_quiescent,
                   .add_columns = add_columns,
                   .describe_step = describe_step,
                   .describe_waiting = describe_waiting },
        .plan = plan,
        .values = values,
        .checks_expectations = true,
    };
}
