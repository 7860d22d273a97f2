/* Rows as Murphi: a switch on the event, and in it one on the state.
 *
 * This shape suits rumur. Its verifier copies the state for every rule that it tries, so a rule for
 * each row is slow to run. Its translator copies a procedure for every call, so a procedure for
 * each table is slow to translate. */
#include <string.h>

#include "verify/line_murphi.h"

#define NAMES_IN_A_LINE 5

/* What an action's procedure takes, after the action's own argument. `a` is the agent, `e` the
 * event, and `v` and `m` the message's value and MetaValue. */
static const char *const cache_operands[CACHE_ACTION_COUNT] = {
    [REQUEST] = "a",
    [ANSWER] = "a",
    [SEND_LINE] = "a",
    [SEND_STORE] = "a",
    [SEND_REFUSED_STORE] = "a",
    [FILL] = "a, v",
    [PERFORM] = "a",
    [COMPLETE] = "a",
    [FAIL] = "a",
    [READ_MEMORY] = "a",
    [WRITE_BACK] = "a",
    [STORE_TO_MEMORY] = "a",
    [SERVE] = "e, v, m",
    [SERVE_AS] = "v, m",
    [TAKE_VIEW] = "m",
};

static const char *const home_operands[HOME_ACTION_COUNT] = {
    [ACCEPT] = "a",
    [ANSWERED] = "a",
    [DROP_ANSWERER] = "a",
    [TAKE_DATA] = "v",
};

struct writer {
    const struct line_system *system;
    const struct table *table;
    bool home;
    bool offers; /* it only says whether a row applies */
    struct text *out;
};

void flitsim_murphi_name(const char *prefix, const char *name, struct text *out)
{
    flitsim_text_printf(out, "%s", prefix);
    for (; *name != '\0' && *name != ')'; name++)
        flitsim_text_append(out, strchr("-(, ", *name) != NULL ? "_" : name, 1);
}

static void add_separator(unsigned written, struct text *out)
{
    if (written != 0)
        flitsim_text_printf(out, written % NAMES_IN_A_LINE == 0 ? ",\n        " : ", ");
}

void flitsim_murphi_states(const struct protocol *protocol, uint64_t set, struct text *out)
{
    for (unsigned written = 0; set != 0; set &= set - 1, written++) {
        add_separator(written, out);
        flitsim_murphi_name(protocol == &flitsim_home_protocol ? "HOME_" : "LINE_",
                            protocol->states[__builtin_ctzll(set)].name, out);
    }
}

void flitsim_murphi_events(const char *const *names, uint64_t set, struct text *out)
{
    for (unsigned written = 0; set != 0; set &= set - 1, written++) {
        add_separator(written, out);
        flitsim_murphi_name(names == flitsim_home_events ? "H_" : "C_", names[__builtin_ctzll(set)],
                            out);
    }
}

static bool is_operation(const struct table *table, unsigned event)
{
    return table->protocol != &flitsim_home_protocol && event < AGENT_EVENT_COUNT;
}

struct choice {
    const struct row *row;
    unsigned number;
};

/* The rows of a state and an event, less those for a request that is not enabled. */
static size_t list_choices(const struct line_system *system, const struct table *table,
                           unsigned state, unsigned event, struct choice choices[MOST_CANDIDATES])
{
    const uint8_t *candidates = table->candidates[state][event];
    unsigned alternatives = 0;
    size_t count = 0;

    for (size_t i = 0; i < MOST_CANDIDATES && candidates[i] != 0; i++) {
        const struct row *row = table->rows[candidates[i] - 1];

        if (is_operation(table, event) && !flitsim_line_may_begin(system, row))
            continue;
        alternatives += row->alternative;
        choices[count++] = (struct choice){ row, row->alternative ? alternatives : 0 };
    }
    return count;
}

unsigned flitsim_murphi_choices(const struct line_system *system, const struct table *table,
                                uint64_t events)
{
    uint64_t most = 0;

    for (; events != 0; events &= events - 1) {
        for (unsigned state = 0; state < table->protocol->state_count; state++) {
            struct choice choices[MOST_CANDIDATES];
            size_t count =
                list_choices(system, table, state, (unsigned)__builtin_ctzll(events), choices);

            for (size_t i = 0; i < count; i++)
                most = max_u64(most, choices[i].number + 1);
        }
    }
    return (unsigned)most;
}

static void write_actions(const struct writer *writer, const struct row *row)
{
    const struct protocol *protocol = writer->table->protocol;
    struct text *out = writer->out;

    for (const struct action *action = row->actions; action->kind != 0; action++) {
        const struct action_info *info = &protocol->actions[action->kind];
        const char *operands = (writer->home ? home_operands : cache_operands)[action->kind];

        flitsim_murphi_name("        do_", info->name, out);
        flitsim_text_printf(out, "(");
        if (info->arguments != NULL)
            flitsim_murphi_events(info->arguments, UINT64_C(1) << action->argument, out);
        if (operands != NULL)
            flitsim_text_printf(out, "%s%s", info->arguments != NULL ? ", " : "", operands);
        flitsim_text_printf(out, ");\n");
    }
    flitsim_text_printf(out, "        next := %s", row->next == SAME ? "s" : "");
    if (row->next != SAME)
        flitsim_murphi_states(protocol, SET(row->next), out);
    flitsim_text_printf(out, ";\n");
}

static void write_choice(const struct writer *writer, struct choice choice, bool first)
{
    struct text *out = writer->out;

    flitsim_text_printf(out, "      %s choice = %u", first ? "if" : "elsif", choice.number);
    for (unsigned set = choice.row->when | choice.row->unless; set != 0; set &= set - 1) {
        int fact = __builtin_ctz(set);

        flitsim_murphi_name(choice.row->unless >> fact & 1 ? " & !" : " & ",
                            writer->table->protocol->facts[fact].name, out);
        flitsim_text_printf(out, "(%s)", writer->home ? "own" : "m");
    }
    flitsim_text_printf(out, " then%s\n", writer->offers ? " return true;" : "");
    if (!writer->offers)
        write_actions(writer, choice.row);
}

/* States that have the same rows share a case. */
static void write_event(const struct writer *writer, unsigned event)
{
    const struct table *table = writer->table;
    uint64_t done = 0;

    flitsim_text_printf(writer->out, "    switch s\n");
    for (unsigned state = 0; state < table->protocol->state_count; state++) {
        struct choice choices[MOST_CANDIDATES];
        size_t count = list_choices(writer->system, table, state, event, choices);
        uint64_t alike = 0;

        if (count == 0 || (done >> state & 1))
            continue;
        for (unsigned other = state; other < table->protocol->state_count; other++)
            if (memcmp(table->candidates[state][event], table->candidates[other][event],
                       MOST_CANDIDATES) == 0)
                alike |= UINT64_C(1) << other;
        done |= alike;
        flitsim_text_printf(writer->out, "    case ");
        flitsim_murphi_states(table->protocol, alike, writer->out);
        flitsim_text_printf(writer->out, ":\n");
        for (size_t i = 0; i < count; i++)
            write_choice(writer, choices[i], i == 0);
        flitsim_text_printf(writer->out, "      end;\n");
    }
    flitsim_text_printf(writer->out, "    end;\n");
}

static bool same_rows(const struct table *table, unsigned a, unsigned b)
{
    for (unsigned state = 0; state < table->protocol->state_count; state++)
        if (memcmp(table->candidates[state][a], table->candidates[state][b], MOST_CANDIDATES) != 0)
            return false;
    return true;
}

/* And so do events. */
static void write_switch(const struct writer *writer, uint64_t events)
{
    const struct table *table = writer->table;

    flitsim_text_printf(writer->out, "  s := %s.state;\n  switch e\n",
                        writer->home ? "home" : "agents[a]");
    while (events != 0) {
        unsigned event = (unsigned)__builtin_ctzll(events);
        uint64_t alike = 0;

        for (unsigned other = event; other < table->protocol->event_count; other++)
            alike |= (uint64_t)same_rows(table, event, other) << other & events;
        events &= ~alike;
        if (flitsim_murphi_choices(writer->system, table, alike) == 0)
            continue;
        flitsim_text_printf(writer->out, "  case ");
        flitsim_murphi_events(table->protocol->events, alike, writer->out);
        flitsim_text_printf(writer->out, ":\n");
        write_event(writer, event);
    }
    flitsim_text_printf(writer->out, "  end;\n");
}

void flitsim_murphi_offers(const struct line_system *system, const struct table *table,
                           uint64_t events, struct text *out)
{
    write_switch(
        &(struct writer){ system, table, table->protocol == &flitsim_home_protocol, true, out },
        events);
    flitsim_text_printf(out, "  return false;\n");
}

void flitsim_murphi_rows(const struct line_system *system, const struct table *table,
                         uint64_t events, struct text *out)
{
    bool home = table->protocol == &flitsim_home_protocol;

    write_switch(&(struct writer){ system, table, home, false, out }, events);
    flitsim_text_printf(out, "  assert !isundefined(next) \"unexpected-message\";\n  %s;\n",
                        home ? "home_enters(next)" : "line_enters(a, next)");
}
