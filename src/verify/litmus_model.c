/* The steps of a litmus test, and their telling. */
#include "verify/litmus_model.h"

#include "verify/litmus_state.h"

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

const uint8_t *flitsim_litmus_returned(const struct litmus_model *model, const uint64_t *state)
{
    return (
        const uint8_t *)&state[flitsim_litmus_word_of_line(model->plan, model->plan->line_count)];
}

static uint8_t *tlps_of(const struct turn *turn)
{
    return (uint8_t *)turn->state + flitsim_litmus_place_of_tlps(turn->litmus->plan);
}

static bool is_posted(const struct litmus_operation *operation)
{
    return flitsim_tlp_class(&operation->route.legs[0].header) == POSTED;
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
    uint8_t *returned =
        (uint8_t *)&turn->state[flitsim_litmus_word_of_line(plan, plan->line_count)];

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

static void answer(struct turn *turn, size_t operation)
{
    const struct litmus_plan *plan = turn->litmus->plan;

    flitsim_litmus_tlp_remove(plan, tlps_of(turn), operation);
    if (!is_posted(&plan->operations[operation]))
        flitsim_litmus_tlp_send(plan, tlps_of(turn), operation,
                                turn->polls_again ? FRUITLESS_TLP : COMPLETION_TLP);
}

/* A load performs and completes in one step. No operation fails, as the memory refuses none. */
static void complete(struct line_hooks *hooks, unsigned agent, bool failed)
{
    struct turn *turn = CONTAINER_OF(hooks, struct turn, hooks);
    uint64_t open = open_operation(turn, agent);

    assert(!failed);
    turn->state[OPEN] &= ~open;
    turn->state[OVERLAPPED] &= ~open;
    if (open & turn->litmus->plan->on_io)
        answer(turn, (size_t)__builtin_ctzll(open));
    else if (!turn->polls_again)
        turn->state[DONE] |= open;
}

static void move_tlp(struct turn *turn, unsigned kind, size_t operation)
{
    const struct litmus_plan *plan = turn->litmus->plan;
    bool done = is_posted(&plan->operations[operation]);

    if (kind == SEND_REQUEST)
        flitsim_litmus_tlp_send(plan, tlps_of(turn), operation, REQUEST_TLP);
    else
        done = flitsim_litmus_tlp_remove(plan, tlps_of(turn), operation) == COMPLETION_TLP;
    turn->state[DONE] |= (uint64_t)done << operation;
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
    if (move.kind >= SEND_REQUEST) {
        move_tlp(turn, move.kind, begun);
    } else if (move.kind == FLIP_BIAS) {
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
    flitsim_line_save(system, &turn->after,
                      &turn->state[flitsim_litmus_word_of_line(plan, turn->line)]);
}

static void expand(const struct model *model, const uint64_t *state, struct successors *out)
{
    struct choices choices;

    flitsim_litmus_list_choices(litmus_of(model)->plan, state, &choices);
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
        flitsim_line_save(&plan->lines[i].system, &line,
                          &state[flitsim_litmus_word_of_line(plan, i)]);
    }
}

static bool is_quiescent(const struct model *model, const uint64_t *state)
{
    const struct litmus_plan *plan = litmus_of(model)->plan;
    bool quiescent =
        (flitsim_litmus_unfinished(plan, state) |
         flitsim_litmus_tlps_in_flight(plan, flitsim_litmus_tlps_in(plan, state))) == 0;

    for (size_t i = 0; i < plan->line_count && quiescent; i++) {
        struct line line;

        flitsim_line_load(&plan->lines[i].system, &line,
                          &state[flitsim_litmus_word_of_line(plan, i)]);
        quiescent = flitsim_line_is_quiescent(&plan->lines[i].system, &line);
    }
    return quiescent;
}

static void add_columns(const struct model *model, struct sequence *diagram)
{
    const struct litmus_plan *plan = litmus_of(model)->plan;

    flitsim_line_add_columns(&plan->lines[0].system, diagram);
    for (unsigned i = 0; i < plan->requester_count; i++)
        flitsim_sequence_column(diagram, plan->requester_names[i]);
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
    flitsim_litmus_list_choices(plan, state, &choices);
    take_step(&turn, &choices, label);

    unsigned kind = choices.moves.moves[label].kind;
    size_t begun = choices.begins[label];

    if (kind == SEND_REQUEST) {
        flitsim_litmus_describe_sending(plan, begun, narration);
        return;
    }
    if (begun != NO_OPERATION && (plan->on_io >> begun & 1)) {
        flitsim_litmus_describe_arrival(plan, flitsim_litmus_tlps_in(plan, state), begun,
                                        narration);
        if (kind == TAKE_COMPLETION)
            return;
        flitsim_text_printf(narration->step, "; ");
    }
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

    for (uint64_t rest = flitsim_litmus_unfinished(plan, state); rest != 0; rest &= rest - 1) {
        const struct litmus_operation *operation = &plan->operations[__builtin_ctzll(rest)];

        if (operation->step->verb != VERB_WAIT && !flitsim_litmus_may_begin(operation, state[DONE]))
            continue;
        flitsim_text_printf(out, "%s%s has yet to finish '%s'", joint,
                            operation->workload->entry.name, operation->step->text);
        joint = ", ";
    }
}

void flitsim_litmus_model_init(struct litmus_model *model, const struct litmus_plan *plan,
                               struct litmus_values *values)
{
    size_t state_bytes = flitsim_litmus_place_of_tlps(plan) + flitsim_litmus_tlp_room(plan);

    *model = (struct litmus_model){
        .model = { .state_words = (state_bytes + 7) / 8,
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
