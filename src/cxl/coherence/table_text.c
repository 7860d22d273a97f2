#include "cxl/coherence/table_text.h"

#include "cxl/coherence/cache_protocol.h"
#include "cxl/coherence/home_protocol.h"
#include "cxl/wire/message.h"

static void add_states(const struct protocol *protocol, uint64_t set, struct text *out)
{
    for (; set != 0; set &= set - 1)
        flitsim_text_printf(out, "%s%s", protocol->states[__builtin_ctzll(set)].name,
                            is_power_of_two(set) ? "" : ", ");
}

static void add_events(const struct protocol *protocol, uint64_t set, struct text *out)
{
    for (; set != 0; set &= set - 1)
        flitsim_text_printf(out, "%s%s", protocol->events[__builtin_ctzll(set)],
                            is_power_of_two(set) ? "" : ", ");
}

static void add_guard(const struct protocol *protocol, const struct row *row, struct text *out)
{
    for (unsigned set = row->when | row->unless; set != 0; set &= set - 1) {
        int fact = __builtin_ctz(set);

        flitsim_text_printf(out, "%s%s%s", row->unless >> fact & 1 ? "not " : "",
                            protocol->facts[fact].name, is_power_of_two(set) ? "" : ", ");
    }
}

static void add_actions(const struct protocol *protocol, const struct row *row, struct text *out)
{
    for (const struct action *action = row->actions; action->kind != 0; action++) {
        const struct action_info *info = &protocol->actions[action->kind];

        flitsim_text_printf(out, "%s%s", action == row->actions ? "" : "; ", info->name);
        if (info->arguments != NULL)
            flitsim_text_printf(out, " %s", info->arguments[action->argument]);
    }
}

static const char *next_name(const struct protocol *protocol, const struct row *row)
{
    return row->next == SAME ? "same" : protocol->states[row->next].name;
}

void flitsim_describe_row(const struct protocol *protocol, const struct row *row, struct text *out)
{
    flitsim_text_printf(out, "%s: ", protocol->name);
    add_events(protocol, row->events, out);
    flitsim_text_printf(out, " in ");
    add_states(protocol, row->states, out);
    if ((row->when | row->unless) != 0)
        flitsim_text_printf(out, " if ");
    add_guard(protocol, row, out);
    flitsim_text_printf(out, " -> %s%s", next_name(protocol, row),
                        row->alternative ? " (alternative)" : "");
}

static void write_states(const struct protocol *protocol, struct text *out)
{
    bool caches = protocol->states[0].mesi != '\0';

    flitsim_text_printf(out, "\n### States\n\n%s",
                        caches ? "| State | Counts as | Meaning |\n|---|---|---|\n"
                               : "| State | Meaning |\n|---|---|\n");
    for (size_t i = 0; i < protocol->state_count; i++) {
        flitsim_text_printf(out, "| %s | ", protocol->states[i].name);
        if (caches)
            flitsim_text_printf(out, "%c | ", protocol->states[i].mesi);
        flitsim_text_printf(out, "%s |\n", protocol->states[i].meaning);
    }
}

static void write_facts(const struct protocol *protocol, struct text *out)
{
    if (protocol->fact_count != 0)
        flitsim_text_printf(out, "\n### Facts\n\n| Fact | Holds if |\n|---|---|\n");
    for (size_t i = 0; i < protocol->fact_count; i++)
        flitsim_text_printf(out, "| %s | %s |\n", protocol->facts[i].name,
                            protocol->facts[i].meaning);
}

/* Only those that its rows use. */
static void write_actions(const struct protocol *protocol, struct text *out)
{
    uint64_t used = 0;

    for (size_t i = 0; i < protocol->row_count; i++)
        for (const struct action *action = protocol->rows[i].actions; action->kind != 0; action++)
            used |= UINT64_C(1) << action->kind;
    flitsim_text_printf(out, "\n### Actions\n\n| Action | Meaning |\n|---|---|\n");
    for (; used != 0; used &= used - 1) {
        const struct action_info *info = &protocol->actions[__builtin_ctzll(used)];

        flitsim_text_printf(out, "| %s | %s |\n", info->name, info->meaning);
    }
}

static void write_rows(const struct protocol *protocol, struct text *out)
{
    bool guarded = protocol->fact_count != 0;

    flitsim_text_printf(out, "\n### Rows\n\n| In | On |%s Actions | Next |\n|---|---|---|---|%s\n",
                        guarded ? " If |" : "", guarded ? "---|" : "");
    for (size_t i = 0; i < protocol->row_count; i++) {
        const struct row *row = &protocol->rows[i];

        flitsim_text_printf(out, "| %s", row->alternative ? "*or* " : "");
        add_states(protocol, row->states, out);
        flitsim_text_printf(out, " | ");
        add_events(protocol, row->events, out);
        flitsim_text_printf(out, " | ");
        add_guard(protocol, row, out);
        flitsim_text_printf(out, "%s", guarded ? " | " : "");
        add_actions(protocol, row, out);
        flitsim_text_printf(out, " | %s |\n", next_name(protocol, row));
    }
}

static void write_protocol(const struct protocol *protocol, const char *title, const char *opening,
                           struct text *out)
{
    flitsim_text_printf(out, "\n## %s\n\n%s\n", title, opening);
    write_states(protocol, out);
    write_facts(protocol, out);
    write_actions(protocol, out);
    write_rows(protocol, out);
}

static void write_services(struct text *out)
{
    static const char *const views[] = {
        [META_INVALID] = "I",           [META_ANY] = "A",           [META_SHARED] = "S",
        [VIEW_UNCHANGED] = "unchanged", [VIEW_AS_SENT] = "as sent",
    };

    flitsim_text_printf(out, "\n### Serving a request\n\n"
                             "| M2S request | Memory is | Reply | Host view afterwards |\n"
                             "|---|---|---|---|\n");
    for (unsigned event = FIRST_MEM_REQUEST; !flitsim_is_forward(event); event++) {
        const struct mem_service *service = flitsim_mem_service(event);
        const char *unread = service->writes ? "written" : "left alone";

        flitsim_text_printf(out, "| %s | %s | %s | %s |\n", flitsim_cache_events[event],
                            service->reads ? "read" : unread, flitsim_home_events[service->reply],
                            views[service->view]);
    }
}

void flitsim_describe_tables(struct text *out)
{
    flitsim_text_printf(
        out,
        "# Coherence tables\n\n"
        "`flitsim tables` writes this page from the tables that the simulator and\n"
        "`flitsim verify` run.\n\n"
        "A row applies in any of its states, on any of its events, if its facts hold. Its actions\n"
        "run in order, and then the state changes. A row marked *or* is another legal choice\n"
        "where an earlier row applies too; `flitsim verify` tries them all. A message for which\n"
        "no row applies is a protocol violation.\n");
    write_protocol(
        &flitsim_cache_protocol, "The cache",
        "A line in the cache of a device or of a host core. XY_Z goes from X to Y and waits for\n"
        "Z: G is GO, D data, P a pull and C ExtCmp. An operation that has no row in S, E or M\n"
        "evicts the line first.",
        out);
    write_protocol(&flitsim_home_protocol, "The Home agent",
                   "It serves one request for a line at a time; the others wait until it is IDLE.",
                   out);
    write_protocol(
        &flitsim_dcoh_protocol, "The Type 2 coherence engine",
        "A line of a Type 2 device's own memory. The host view is the line's metadata: the host\n"
        "holds no copy (I), at most a shared one (S), or any (A). A state that ends in F waits\n"
        "for a forward.",
        out);
    write_services(out);
}
