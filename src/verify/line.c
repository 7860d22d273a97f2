/* A line's system and first state, and the moves that its channels allow. */
#include "verify/line.h"

#include <string.h>

#include "cxl/wire/message.h"

void flitsim_line_system_init(struct line_system *system, const struct line_options *options)
{
    static const char *const devices[MOST_LINE_AGENTS] = { "dev0", "dev1", "dev2", "dev3",
                                                           "dev4", "dev5", "dev6", "dev7" };
    static const char *const cores[MOST_LINE_AGENTS] = { "core0", "core1", "core2", "core3",
                                                         "core4", "core5", "core6", "core7" };

    memset(system, 0, sizeof(*system));
    system->options = *options;
    system->agent_count = options->devices + options->cores;
    system->owner = options->type2 ? 0 : NO_AGENT;
    assert(system->agent_count >= 1 && system->agent_count <= MOST_LINE_AGENTS);
    assert(options->devices >= options->type2 && options->flaw_count <= MOST_LINE_FLAWS);
    for (unsigned i = 0; i < system->agent_count; i++)
        system->names[i] = i < options->devices ? devices[i] : cores[i - options->devices];

    flitsim_table_init(&system->tables[DEVICE_TABLE], &flitsim_cache_protocol);
    flitsim_table_init(&system->tables[CORE_TABLE], &flitsim_cache_protocol);
    flitsim_table_init(&system->tables[DCOH_TABLE], &flitsim_dcoh_protocol);
    flitsim_table_init(&system->tables[HOME_TABLE], &flitsim_home_protocol);
    for (size_t i = 0; i < options->flaw_count; i++) {
        system->broken_rules |= options->flaws[i]->broken_rules;
        for (unsigned table = 0; table < LINE_TABLE_COUNT; table++)
            if (table != CORE_TABLE)
                flitsim_coherence_flaw_apply(options->flaws[i], &system->tables[table]);
    }
}

enum line_access flitsim_line_access_of(unsigned event)
{
    if (SET(LOAD_SHARED, LOAD_OWN, LOAD_ANY, LOAD_CURRENT) >> event & 1)
        return ACCESS_READ;
    if (SET(STORE, WRITE_ORDERED, WRITE_WEAK) >> event & 1)
        return ACCESS_MERGE;
    if (SET(STORE_LINE, WRITE_ITOM, WRITE_MEMORY, WRITE_WEAK_LINE) >> event & 1)
        return ACCESS_REPLACE;
    return ACCESS_NO_DATA;
}

void flitsim_line_init(struct line *line, uint8_t value)
{
    memset(line, 0, sizeof(*line));
    line->memory.value = value;
    line->memory.request = line->memory.reply = line->memory.forward = NO_EVENT;
    for (unsigned i = 0; i < MOST_LINE_AGENTS; i++) {
        struct line_agent *agent = &line->agents[i];

        agent->d2h_request = agent->d2h_response = agent->d2h_data = NO_EVENT;
        agent->h2d_request = agent->h2d_response = agent->h2d_data = NO_EVENT;
    }
}

bool flitsim_line_is_quiescent(const struct line_system *system, const struct line *line)
{
    /* NO_EVENT is all ones. */
    unsigned slots = line->memory.request & line->memory.reply & line->memory.forward;

    for (unsigned i = 0; i < system->agent_count; i++) {
        const struct line_agent *agent = &line->agents[i];

        if (agent->access != ACCESS_IDLE)
            return false;
        slots &= agent->d2h_request & agent->d2h_response & agent->d2h_data & agent->h2d_request &
                 agent->h2d_response & agent->h2d_data;
    }
    return slots == NO_EVENT && line->home.state == HOME_IDLE;
}

static void add_move(struct line_moves *out, unsigned kind, unsigned agent, unsigned event,
                     unsigned row)
{
    assert(out->count < COUNT_OF(out->moves));
    out->moves[out->count++] =
        (struct line_move){ (uint8_t)kind, (uint8_t)agent, (uint8_t)event, (uint8_t)row };
}

static size_t agent_rows(const struct line_system *system, const struct line *line, unsigned agent,
                         unsigned event, unsigned meta, uint8_t rows[MOST_CANDIDATES])
{
    unsigned facts = agent == system->owner
                         ? flitsim_dcoh_facts(line->memory.device_bias, line->memory.view, meta)
                         : 0;

    return flitsim_table_choices(&system->tables[flitsim_line_table_of(system, agent)],
                                 line->agents[agent].state, event, facts, rows);
}

static size_t home_rows(const struct line_system *system, const struct line *line, unsigned event,
                        bool own_memory, uint8_t rows[MOST_CANDIDATES])
{
    return flitsim_table_choices(&system->tables[HOME_TABLE], line->home.state, event,
                                 flitsim_home_facts(&line->home, own_memory), rows);
}

/* An event that must have a row. */
static void deliver(const struct line_system *system, const struct line *line,
                    struct line_move move, struct line_moves *out)
{
    uint8_t rows[MOST_CANDIDATES];
    size_t count = 0;

    if (flitsim_is_home_move(move)) {
        bool own_memory = move.kind == TAKE_D2H_REQUEST && move.agent == system->owner;

        count = home_rows(system, line, move.event, own_memory, rows);
    } else {
        unsigned meta = move.kind == TAKE_MEM_REQUEST ? line->memory.request_meta : META_INVALID;

        count = agent_rows(system, line, move.agent, move.event,
                           move.kind == TAKE_FORWARD ? line->memory.forward_meta : meta, rows);
    }
    if (count == 0)
        add_move(out, move.kind, move.agent, move.event, NO_ROW);
    for (size_t i = 0; i < count; i++)
        add_move(out, move.kind, move.agent, move.event, rows[i]);
}

static inline void offer(const struct line_system *system, const struct line *line,
                         enum line_move_kind kind, unsigned agent, uint8_t event,
                         struct line_moves *out)
{
    if (event != NO_EVENT)
        deliver(system, line, (struct line_move){ (uint8_t)kind, (uint8_t)agent, event, NO_ROW },
                out);
}

static void memory_deliveries(const struct line_system *system, const struct line *line,
                              struct line_moves *out)
{
    const struct line_memory *memory = &line->memory;

    offer(system, line, TAKE_FORWARD, system->owner, memory->forward, out);
    offer(system, line, TAKE_MEM_REPLY, NO_AGENT, memory->reply, out);
    if (memory->request == NO_EVENT)
        return;

    bool writes = flitsim_mem_service(memory->request)->writes;

    if (memory->forward != NO_EVENT && !writes && !(system->broken_rules & REQUEST_PUSHES_FORWARD))
        return;
    if (system->owner == NO_AGENT)
        add_move(out, TAKE_MEM_REQUEST, NO_AGENT, memory->request, NO_ROW);
    else
        offer(system, line, TAKE_MEM_REQUEST, system->owner, memory->request, out);
    if (system->options.memory_errors && !writes)
        add_move(out, REFUSE_MEM_REQUEST, system->owner, memory->request, NO_ROW);
}

void flitsim_line_deliveries(const struct line_system *system, const struct line *line,
                             struct line_moves *out)
{
    for (unsigned i = 0; i < system->agent_count; i++) {
        const struct line_agent *agent = &line->agents[i];
        bool may_pass = i < system->options.devices && (system->broken_rules & SNOOP_PUSHES_GO);

        offer(system, line, TAKE_H2D_RESPONSE, i, agent->h2d_response, out);
        offer(system, line, TAKE_H2D_DATA, i, agent->h2d_data, out);
        if (may_pass || !flitsim_is_go(agent->h2d_response))
            offer(system, line, TAKE_H2D_REQUEST, i, agent->h2d_request, out);
        offer(system, line, TAKE_D2H_RESPONSE, i, agent->d2h_response, out);
        offer(system, line, TAKE_D2H_DATA, i, agent->d2h_data, out);
        if (line->home.state == HOME_IDLE)
            offer(system, line, TAKE_D2H_REQUEST, i, agent->d2h_request, out);
    }
    if (flitsim_home_snoops_over(&line->home))
        offer(system, line, HOME_EVENT, NO_AGENT, SNOOPS_OVER, out);
    memory_deliveries(system, line, out);
}

void flitsim_line_filter_moves(const struct line_system *system, const struct line *line,
                               struct line_moves *out)
{
    unsigned event = system->options.snoop_filter ? BACK_INVALIDATE : FORGET;
    uint8_t rows[MOST_CANDIDATES];
    size_t count = home_rows(system, line, event, false, rows);

    for (size_t i = 0; i < count; i++)
        add_move(out, HOME_EVENT, NO_AGENT, event, rows[i]);
}

bool flitsim_line_may_begin(const struct line_system *system, const struct row *row)
{
    for (const struct action *action = row->actions; action->kind != 0; action++)
        if (action->kind == REQUEST)
            return system->options.requests >> action->argument & 1;
    return true;
}

void flitsim_line_operations(const struct line_system *system, const struct line *line,
                             unsigned agent, unsigned events, struct line_moves *out)
{
    const struct table *table = &system->tables[flitsim_line_table_of(system, agent)];

    if (line->agents[agent].access != ACCESS_IDLE)
        return;
    for (; events != 0; events &= events - 1) {
        unsigned event = (unsigned)__builtin_ctz(events);
        uint8_t rows[MOST_CANDIDATES];
        size_t count = agent_rows(system, line, agent, event, META_INVALID, rows);

        for (size_t i = 0; i < count; i++)
            if (flitsim_line_may_begin(system, table->rows[rows[i]]))
                add_move(out, BEGIN_OPERATION, agent, event, rows[i]);
    }
}
