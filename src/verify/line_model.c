/* A state is a row of 32-bit cells, two to a word: that of the host, then one for each agent. */
#include "verify/line_model.h"

#include <string.h>

#include "verify/line_packing.h"

/* In the host's cell, the latest value. In an agent's, that a store has overlapped its load. */
#define CHECK_BIT 31U

/* A line, with what the check of its values needs. */
struct world {
    struct line line;
    uint8_t latest;
    uint8_t overlapped; /* the agents whose load may return either value */
};

/* The hooks of one step. */
struct referee {
    struct line_hooks hooks;
    struct world *world;
    unsigned agent_count;
    enum line_access stale; /* the access that found the wrong value, or ACCESS_IDLE */
};

static const struct line_system *system_of(const struct model *model)
{
    return &CONTAINER_OF(model, const struct line_model, model)->system;
}

static uint8_t perform(struct line_hooks *hooks, unsigned agent, enum line_access access,
                       uint8_t value)
{
    struct referee *referee = CONTAINER_OF(hooks, struct referee, hooks);
    struct world *world = referee->world;

    if (access != ACCESS_REPLACE && value != world->latest && !(world->overlapped >> agent & 1))
        referee->stale = access;
    if (access == ACCESS_READ)
        return value;
    for (unsigned i = 0; i < referee->agent_count; i++)
        if (world->line.agents[i].access == ACCESS_READ)
            world->overlapped |= (uint8_t)(1U << i);
    world->latest ^= 1;
    return world->latest;
}

static void complete(struct line_hooks *hooks, unsigned agent, bool failed)
{
    (void)failed;
    CONTAINER_OF(hooks, struct referee, hooks)->world->overlapped &= (uint8_t) ~(1U << agent);
}

static struct referee referee_of(const struct line_system *system, struct world *world)
{
    return (struct referee){ .hooks = { .perform = perform, .complete = complete },
                             .world = world,
                             .agent_count = system->agent_count };
}

static uint32_t cell_of(const uint64_t *state, unsigned index)
{
    return (uint32_t)(state[index / 2] >> index % 2 * 32);
}

static void set_cell(uint64_t *state, unsigned index, uint64_t cell)
{
    unsigned shift = index % 2 * 32;

    state[index / 2] = (state[index / 2] & ~((uint64_t)UINT32_MAX << shift)) | cell << shift;
}

static void pack_host(const struct world *world, uint64_t *state)
{
    set_cell(state, 0, flitsim_pack_host(&world->line, 1) | (uint64_t)world->latest << CHECK_BIT);
}

static void pack_agent(const struct world *world, unsigned agent, uint64_t *state)
{
    uint64_t overlapped = world->overlapped >> agent & 1;

    set_cell(state, 1 + agent,
             flitsim_pack_agent(&world->line, agent, 1) | overlapped << CHECK_BIT);
}

static void unpack(const struct line_system *system, const uint64_t *state, struct world *world)
{
    memset(world, 0, sizeof(*world));
    flitsim_unpack_host(&world->line, cell_of(state, 0), 1);
    world->latest = (uint8_t)(cell_of(state, 0) >> CHECK_BIT);
    for (unsigned i = 0; i < system->agent_count; i++) {
        flitsim_unpack_agent(&world->line, i, cell_of(state, 1 + i), 1);
        world->overlapped |= (uint8_t)(cell_of(state, 1 + i) >> CHECK_BIT << i);
    }
}

/* Turns the packed `before` into the packed `after`. A move changes few cells. */
static void repack(const struct world *before, const struct world *after, struct line_move move,
                   uint64_t *state)
{
    const struct home_line *old = &before->line.home;
    const struct home_line *new = &after->line.home;
    uint64_t changed = before->overlapped ^ after->overlapped;

    if (move.agent != NO_AGENT)
        changed |= 1U << move.agent;
    if (flitsim_is_home_move(move))
        changed |=
            (old->sharers ^ new->sharers) | old->snooped | new->snooped | 1U << old->requester;
    pack_host(after, state);
    for (; changed != 0; changed &= changed - 1)
        pack_agent(after, (unsigned)__builtin_ctzll(changed), state);
}

static void initial(const struct model *model, uint64_t *state)
{
    struct world world = { 0 };

    flitsim_line_init(&world.line, 0);
    memset(state, 0, model->state_words * sizeof(*state));
    pack_host(&world, state);
    for (unsigned i = 0; i < system_of(model)->agent_count; i++)
        pack_agent(&world, i, state);
}

unsigned flitsim_line_model_events(enum line_table table)
{
    return table == CORE_TABLE ? (unsigned)SET(LOAD_ANY, STORE, EVICT, FLUSH)
                               : (1U << AGENT_EVENT_COUNT) - 1;
}

static void list_moves(const struct line_system *system, const struct line *line,
                       struct line_moves *moves)
{
    moves->count = 0;
    flitsim_line_deliveries(system, line, moves);
    for (unsigned i = 0; i < system->agent_count; i++)
        flitsim_line_operations(system, line, i,
                                flitsim_line_model_events(flitsim_line_table_of(system, i)), moves);
    flitsim_line_filter_moves(system, line, moves);
    if (system->owner != NO_AGENT)
        moves->moves[moves->count++] = flitsim_line_flip(system);
}

/* A step that changes nothing, such as a load that hits, is checked and then left out. */
ALL_INLINED static void expand(const struct model *model, const uint64_t *state,
                               struct successors *out)
{
    const struct line_system *system = system_of(model);
    struct line_moves moves;
    struct world before;
    struct world after;

    unpack(system, state, &before);
    list_moves(system, &before.line, &moves);
    for (size_t i = 0; i < moves.count; i++) {
        struct referee referee = referee_of(system, &after);
        struct line_move move = moves.moves[i];

        after = before;
        referee.hooks.fired = out->fired;

        const char *broken = flitsim_line_step(system, &after.line, move, &referee.hooks);

        if (broken != NULL || referee.stale != ACCESS_IDLE) {
            flitsim_add_violation(out, flitsim_line_label(move), broken ? broken : "data-value");
            continue;
        }

        uint64_t *next = flitsim_add_step(out, flitsim_line_label(move));
        uint64_t differences = 0;

        for (size_t word = 0; word < model->state_words; word++)
            next[word] = state[word];
        repack(&before, &after, move, next);
        for (size_t word = 0; word < model->state_words; word++)
            differences |= next[word] ^ state[word];
        out->count -= differences == 0;
    }
}

static void sort(uint64_t *keys, unsigned from, unsigned to)
{
    for (unsigned i = from + 1; i < to; i++) {
        uint64_t key = keys[i];
        unsigned place = i;

        for (; place > from && keys[place - 1] < key; place--)
            keys[place] = keys[place - 1];
        keys[place] = key;
    }
}

/* An agent's cell holds all that is said of it but whether it is the requester. With that added,
 * sorting the cells gives one state for each class. */
static void canonicalize(const struct model *model, uint64_t *state)
{
    const struct line_system *system = system_of(model);
    uint32_t host = cell_of(state, 0);
    unsigned requester = flitsim_packed_requester(host);
    uint64_t keys[MOST_LINE_AGENTS] = { 0 };

    for (unsigned i = 0; i < system->agent_count; i++)
        keys[i] = (uint64_t)cell_of(state, 1 + i) << 1 | (i == requester);
    sort(keys, system->options.type2, system->options.devices);
    sort(keys, system->options.devices, system->agent_count);
    for (unsigned i = 0; i < system->agent_count; i++) {
        set_cell(state, 1 + i, keys[i] >> 1);
        if (keys[i] & 1)
            set_cell(state, 0, host - requester + i);
    }
}

static bool is_quiescent(const struct model *model, const uint64_t *state)
{
    struct world world;

    unpack(system_of(model), state, &world);
    return flitsim_line_is_quiescent(system_of(model), &world.line);
}

static void add_columns(const struct model *model, struct sequence *diagram)
{
    flitsim_line_add_columns(system_of(model), diagram);
}

static void describe_step(const struct model *model, const uint64_t *state, uint32_t label,
                          const struct narration *narration)
{
    const struct line_system *system = system_of(model);
    struct line_move move = flitsim_line_move_of(label);
    struct world before;

    unpack(system, state, &before);

    struct world after = before;
    struct referee referee = referee_of(system, &after);
    const char *broken = flitsim_line_step(system, &after.line, move, &referee.hooks);

    flitsim_line_describe_step(system, &before.line, &after.line, move, broken, NULL, narration);
    if (after.latest != before.latest) {
        flitsim_sequence_note(narration->diagram, move.agent, "stores %u", after.latest);
        flitsim_text_printf(narration->step, "; it stores %u", after.latest);
    }
    if (broken == NULL && referee.stale != ACCESS_IDLE)
        flitsim_text_printf(
            narration->detail, "%s %s %u, but the latest value is %u", system->names[move.agent],
            referee.stale == ACCESS_READ ? "loads" : "stores into a copy that holds",
            before.latest ^ 1U, before.latest);
}

static void describe_waiting(const struct model *model, const uint64_t *state, struct text *out)
{
    struct world world;

    unpack(system_of(model), state, &world);
    flitsim_line_describe_waiting(system_of(model), &world.line, out);
}

static bool describe_row(const struct model *model, size_t row, struct text *out)
{
    return flitsim_line_describe_row(system_of(model), row, out);
}

void flitsim_line_model_init(struct line_model *model, const struct line_options *options)
{
    bool symmetric = options->devices > 1U + options->type2 || options->cores > 1;

    flitsim_line_system_init(&model->system, options);
    model->model = (struct model){
        .state_words = model->system.agent_count / 2 + 1,
        .row_count = LINE_ROW_COUNT,
        .initial = initial,
        .expand = expand,
        .canonicalize = symmetric ? canonicalize : NULL,
        .is_quiescent = is_quiescent,
        .add_columns = add_columns,
        .describe_step = describe_step,
        .describe_waiting = describe_waiting,
        .describe_row = describe_row,
    };
}
