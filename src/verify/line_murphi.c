/* The one-line model in Murphi: its types, its small functions, and the order of its parts. */
#include "verify/line_murphi.h"

#include "base/bits.h"
#include "cxl/wire/message.h"

const char *const flitsim_murphi_accesses[ACCESS_NO_DATA + 1] = {
    [ACCESS_IDLE] = "NO_OPERATION",     [ACCESS_READ] = "READS",
    [ACCESS_MERGE] = "MERGES",          [ACCESS_REPLACE] = "REPLACES",
    [ACCESS_NO_DATA] = "MOVES_NO_DATA",
};

static void write_constant(const char *name, bool value, struct text *out)
{
    flitsim_text_printf(out, "  %s: %s;\n", name, value ? "true" : "false");
}

static void write_opening(const struct line_system *system, struct text *out)
{
    const struct line_options *options = &system->options;

    flitsim_text_printf(out, "-- One line under CXL.cache and CXL.mem, written by flitsim from its "
                             "tables. To check it:\n"
                             "--   rumur --threads 1 --output model.c model.m\n"
                             "--   cc -std=c11 -O3 model.c -lpthread && ./a.out\n"
                             "-- It uses no symmetry.\n");
    for (size_t i = 0; i < options->flaw_count; i++)
        flitsim_text_printf(out, "-- Flaw: %s\n", options->flaws[i]->flaw.name);
    flitsim_text_printf(out, "\nconst\n  DEVICES: %u;\n  CORES: %u;\n", options->devices,
                        options->cores);
    write_constant("TYPE2", options->type2, out);
    write_constant("MEMORY_ERRORS", options->memory_errors, out);
    write_constant("SNOOP_PUSHES_GO", !(system->broken_rules & SNOOP_PUSHES_GO), out);
    write_constant("REQUEST_PUSHES_FORWARD", !(system->broken_rules & REQUEST_PUSHES_FORWARD), out);
}

static void write_types(struct text *out)
{
    flitsim_text_printf(out,
                        "\ntype\n  agent: 0 .. DEVICES + CORES - 1;\n"
                        "  agent_set: array [agent] of boolean;\n"
                        "  value: 0 .. 1;\n  option: 0 .. %u;\n"
                        "  meta: enum { META_I, META_S, META_A };\n  access_kind: enum { ",
                        MOST_CANDIDATES - 1);
    for (size_t i = 0; i < COUNT_OF(flitsim_murphi_accesses); i++)
        flitsim_text_printf(out, "%s%s", i == 0 ? "" : ", ", flitsim_murphi_accesses[i]);
    flitsim_text_printf(out, " };\n  line_state: enum {\n        ");
    flitsim_murphi_states(&flitsim_cache_protocol, flitsim_ones(CACHE_STATE_COUNT), out);
    flitsim_text_printf(out, ",\n        ");
    flitsim_murphi_states(&flitsim_dcoh_protocol, RANGE(IS_F, DCOH_STATE_COUNT - 1), out);
    flitsim_text_printf(out, " };\n  home_state: enum {\n        ");
    flitsim_murphi_states(&flitsim_home_protocol, flitsim_ones(HOME_STATE_COUNT), out);
    flitsim_text_printf(out, " };\n  cache_event: enum { C_none,\n        ");
    flitsim_murphi_events(flitsim_cache_events, flitsim_ones(CACHE_EVENT_COUNT), out);
    flitsim_text_printf(out, " };\n  home_event: enum { H_none,\n        ");
    flitsim_murphi_events(flitsim_home_events, flitsim_ones(HOME_EVENT_COUNT), out);
    flitsim_text_printf(out, " };\n");
}

static void open_predicate(const char *name, const char *type, struct text *out)
{
    flitsim_text_printf(out, "\nfunction %s(x: %s): boolean; begin\n  switch x\n  case ", name,
                        type);
}

static void close_predicate(struct text *out)
{
    flitsim_text_printf(out, ":\n    return true;\n  else\n    return false;\n  end;\nend;\n");
}

static bool holds_data(const struct state_info *state)
{
    return state->holds_data;
}

static bool counts_as_i(const struct state_info *state)
{
    return state->mesi == 'I';
}

static bool counts_as_s(const struct state_info *state)
{
    return state->mesi == 'S';
}

static uint64_t states_where(const struct protocol *protocol,
                             bool (*holds)(const struct state_info *))
{
    uint64_t set = 0;

    for (size_t i = 0; i < protocol->state_count; i++)
        set |= (uint64_t)holds(&protocol->states[i]) << i;
    return set;
}

static void write_line_predicate(const char *name, bool (*holds)(const struct state_info *),
                                 struct text *out)
{
    uint64_t only_in_dcoh = states_where(&flitsim_dcoh_protocol, holds) >> IS_F << IS_F;

    open_predicate(name, "line_state", out);
    flitsim_murphi_states(&flitsim_cache_protocol, states_where(&flitsim_cache_protocol, holds),
                          out);
    if (only_in_dcoh != 0)
        flitsim_text_printf(out, ",\n        ");
    flitsim_murphi_states(&flitsim_dcoh_protocol, only_in_dcoh, out);
    close_predicate(out);
}

static void write_home_predicate(const char *name, bool (*holds)(const struct home_line *),
                                 struct text *out)
{
    uint64_t set = 0;

    for (unsigned state = 0; state < HOME_STATE_COUNT; state++)
        set |= (uint64_t)holds(&(struct home_line){ .state = (uint8_t)state }) << state;
    open_predicate(name, "home_state", out);
    flitsim_murphi_states(&flitsim_home_protocol, set, out);
    close_predicate(out);
}

static bool is_write(unsigned event)
{
    return event >= FIRST_MEM_REQUEST && !flitsim_is_forward(event) &&
           flitsim_mem_service(event)->writes;
}

static void write_event_predicate(const char *name, bool (*holds)(unsigned), struct text *out)
{
    uint64_t set = 0;

    for (unsigned event = 0; event < CACHE_EVENT_COUNT; event++)
        set |= (uint64_t)holds(event) << event;
    open_predicate(name, "cache_event", out);
    flitsim_murphi_events(flitsim_cache_events, set, out);
    close_predicate(out);
}

static void write_service(bool keeps_view, struct text *out)
{
    static const char *const views[] = {
        [META_INVALID] = "META_I",
        [META_ANY] = "META_A",
        [META_SHARED] = "META_S",
        [VIEW_AS_SENT] = "m",
    };

    flitsim_text_printf(out, "\nprocedure do_serve(e: cache_event; v: value; m: meta); begin\n"
                             "  switch e\n");
    for (unsigned event = FIRST_MEM_REQUEST; !flitsim_is_forward(event); event++) {
        const struct mem_service *service = flitsim_mem_service(event);

        flitsim_text_printf(out, "  case ");
        flitsim_murphi_events(flitsim_cache_events, SET(event), out);
        flitsim_text_printf(out, ":\n%s", service->writes ? "    memory.data := v;\n" : "");
        if (keeps_view && service->view != VIEW_UNCHANGED)
            flitsim_text_printf(out, "    memory.view := %s;\n", views[service->view]);
        flitsim_text_printf(out, "    send_reply(");
        flitsim_murphi_events(flitsim_home_events, SET(service->reply), out);
        flitsim_text_printf(out, ", %s);\n", service->reads ? "memory.data" : "0");
    }
    flitsim_text_printf(out, "  end;\nend;\n");
}

void flitsim_line_model_murphi(const struct line_model *model, struct text *out)
{
    write_opening(&model->system, out);
    write_types(out);
    write_line_predicate("holds_data", holds_data, out);
    write_line_predicate("counts_as_i", counts_as_i, out);
    write_line_predicate("counts_as_s", counts_as_s, out);
    write_home_predicate("snoops", flitsim_home_snoops_over, out);
    write_home_predicate("discards", flitsim_home_discards, out);
    write_event_predicate("is_go", flitsim_is_go, out);
    write_event_predicate("is_forward", flitsim_is_forward, out);
    write_event_predicate("is_write", is_write, out);
    flitsim_text_printf(out, "%s", flitsim_murphi_state);
    write_service(model->system.options.type2, out);
    flitsim_text_printf(out, "%s%s", flitsim_murphi_cache_actions, flitsim_murphi_home_actions);
    flitsim_text_printf(out, "%s", flitsim_murphi_ordering);
    flitsim_murphi_rules(&model->system, out);
    flitsim_text_printf(out, "%s", flitsim_murphi_ending);
}
