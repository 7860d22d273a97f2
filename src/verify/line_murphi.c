/* The one-line model in Murphi: its types, its rules, and the order of its parts. */
#include "verify/line_murphi.h"

#include "base/bits.h"
#include "cxl/wire/message.h"

#define RANGE(first, last) ((UINT64_C(2) << (last)) - (UINT64_C(1) << (first)))

/* A kind of rule that gives one table an event. Its members are Murphi. */
struct inlet {
    const char *name;
    uint64_t events;
    const char *guard;
    const char *event;
    const char *context; /* the MetaValue; for the Home agent, whether it is of the own memory */
    const char *value;
    const char *receive;
};

/* clang-format off */
static const struct inlet h2d_channels[] = {
    { "takes an H2D response", RANGE(GO_I, EXT_CMP), "agents[a].h2d_response != C_none",
      "agents[a].h2d_response", "META_I", "0", "agents[a].h2d_response := C_none;" },
    { "takes H2D data", RANGE(DATA, DATA_ERR), "agents[a].h2d_data != C_none",
      "agents[a].h2d_data", "META_I", "agents[a].h2d_value",
      "agents[a].h2d_data := C_none; agents[a].h2d_value := 0;" },
    { "takes a snoop", RANGE(SNP_DATA, SNP_CUR),
      "agents[a].h2d_request != C_none & snoop_may_arrive(a)",
      "agents[a].h2d_request", "META_I", "0", "agents[a].h2d_request := C_none;" },
};

static const struct inlet m2s_channels[] = {
    { "takes a forward", RANGE(MEM_READ_FORWARD, MEM_WRITE_FORWARD), "memory.forward != C_none",
      "memory.forward", "memory.forward_meta", "0",
      "memory.forward := C_none; memory.forward_meta := META_I;" },
    { "takes an M2S request", RANGE(FIRST_MEM_REQUEST, MEM_WRITE_INVALIDATE),
      "request_may_arrive()", "memory.request", "memory.request_meta", "memory.carried",
      "take_request();" },
};

static const struct inlet d2h_channels[] = {
    { "takes a snoop's answer", RANGE(RSP_I_HIT_I, RSP_V_FWD_V), "agents[a].d2h_response != H_none",
      "agents[a].d2h_response", "false", "0", "agents[a].d2h_response := H_none;" },
    { "takes D2H data", RANGE(LINE_DATA, BOGUS_DATA), "agents[a].d2h_data != H_none",
      "agents[a].d2h_data", "false", "agents[a].d2h_value",
      "agents[a].d2h_data := H_none; agents[a].d2h_value := 0;" },
    { "takes a request", RANGE(RD_CURR, CACHE_FLUSHED),
      "home.state = HOME_IDLE & agents[a].d2h_request != H_none",
      "agents[a].d2h_request", "is_owner(a)", "0", "agents[a].d2h_request := H_none;" },
};

static const struct inlet home_channels[] = {
    { "takes the memory's reply", RANGE(CMP, MEMORY_ERROR), "memory.reply != H_none",
      "memory.reply", "false", "memory.carried", "memory.reply := H_none; memory.carried := 0;" },
    { "ends its snoops", SET(SNOOPS_OVER), "snoops_over()", "H_snoops_over", "false", "0", "" },
    { "back-invalidates", SET(BACK_INVALIDATE),
      "SNOOP_FILTER & home_offers(a, H_back_invalidate, false, choice)",
      "H_back_invalidate", "false", "0", "" },
    { "forgets", SET(FORGET), "!SNOOP_FILTER & home_offers(a, H_forget, false, choice)",
      "H_forget", "false", "0", "" },
};
/* clang-format on */

static const char *const accesses[] = {
    [ACCESS_IDLE] = "NO_OPERATION",     [ACCESS_READ] = "READS",
    [ACCESS_MERGE] = "MERGES",          [ACCESS_REPLACE] = "REPLACES",
    [ACCESS_NO_DATA] = "MOVES_NO_DATA",
};

/* The agents from `first` to before `end`, and the table that their rules run. */
struct group {
    const struct line_system *system;
    enum line_table table;
    const char *name;
    unsigned first;
    unsigned end;
    struct text *out;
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
    write_constant("SNOOP_FILTER", options->snoop_filter, out);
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
    for (size_t i = 0; i < COUNT_OF(accesses); i++)
        flitsim_text_printf(out, "%s%s", i == 0 ? "" : ", ", accesses[i]);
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

static unsigned choices_for(const struct group *group, uint64_t events)
{
    return flitsim_murphi_choices(group->system, &group->system->tables[group->table], events);
}

static void open_ruleset(const struct group *group, unsigned choices)
{
    flitsim_text_printf(group->out, "\nruleset a: %u .. %u; choice: 0 .. %u do\n", group->first,
                        group->end - 1, choices - 1);
}

static void write_channel(const struct group *group, const struct inlet *channel)
{
    bool home = group->table == HOME_TABLE;
    unsigned choices = choices_for(group, channel->events);
    struct text *out = group->out;

    open_ruleset(group, (unsigned)max_u64(choices, 1));
    flitsim_text_printf(out, "  rule \"%s %s\"\n    %s", group->name, channel->name,
                        channel->guard);
    if (choices > 1)
        flitsim_text_printf(out, " &\n    (choice = 0 | %s_offers(a, %s, %s, choice))", group->name,
                            channel->event, channel->context);
    flitsim_text_printf(out, "\n  ==> var e: %s; context: %s; v: value; begin\n",
                        home ? "home_event" : "cache_event", home ? "boolean" : "meta");
    flitsim_text_printf(out, "    e := %s; context := %s; v := %s;\n", channel->event,
                        channel->context, channel->value);
    if (channel->receive[0] != '\0')
        flitsim_text_printf(out, "    %s\n", channel->receive);
    flitsim_text_printf(out, "    %s_on(a, e, context, v, choice);\n  end;\nend;\n", group->name);
}

static void write_channels(const struct group *group, const struct inlet *channels, size_t count)
{
    for (size_t i = 0; i < count; i++)
        write_channel(group, &channels[i]);
}

static void write_operation(const struct group *group, unsigned event)
{
    unsigned choices = choices_for(group, SET(event));
    struct text *out = group->out;

    if (choices == 0)
        return;
    open_ruleset(group, choices);
    flitsim_text_printf(out,
                        "  rule \"%s begins %s\"\n"
                        "    agents[a].access = NO_OPERATION & %s_offers(a, ",
                        group->name, flitsim_cache_events[event], group->name);
    flitsim_murphi_events(flitsim_cache_events, SET(event), out);
    flitsim_text_printf(out,
                        ", META_I, choice)\n  ==> begin\n"
                        "    agents[a].access := %s;\n    %s_on(a, ",
                        accesses[flitsim_line_access_of(event)], group->name);
    flitsim_murphi_events(flitsim_cache_events, SET(event), out);
    flitsim_text_printf(out, ", META_I, 0, choice);\n  end;\nend;\n");
}

static void write_agent_rules(const struct group *group)
{
    if (group->first == group->end)
        return;
    write_channels(group, h2d_channels, COUNT_OF(h2d_channels));
    if (group->table == DCOH_TABLE)
        write_channels(group, m2s_channels, COUNT_OF(m2s_channels));
    for (unsigned set = flitsim_line_model_events(group->table); set != 0; set &= set - 1)
        write_operation(group, (unsigned)__builtin_ctz(set));
}

static void write_tables_and_rules(const struct line_system *system, struct text *out)
{
    const struct line_options *options = &system->options;
    bool flawed = system->tables[DEVICE_TABLE].row_count != system->tables[CORE_TABLE].row_count;
    const struct group dcoh = { system, DCOH_TABLE, "dcoh", 0, options->type2, out };
    const struct group devices = { system,   DEVICE_TABLE,     flawed ? "flawed_cache" : "cache",
                                   dcoh.end, options->devices, out };
    const struct group cores = {
        system, CORE_TABLE, "cache", devices.end, system->agent_count, out
    };
    struct group home = { system, HOME_TABLE, "home", 0, system->agent_count, out };

    if (options->type2)
        flitsim_murphi_table(system, &system->tables[DCOH_TABLE], dcoh.name, out);
    if (flawed)
        flitsim_murphi_table(system, &system->tables[DEVICE_TABLE], devices.name, out);
    if (!flawed || options->cores != 0)
        flitsim_murphi_table(system, &system->tables[CORE_TABLE], cores.name, out);
    flitsim_murphi_table(system, &system->tables[HOME_TABLE], home.name, out);

    flitsim_text_printf(out, "%s", flitsim_murphi_ordering);
    write_agent_rules(&dcoh);
    write_agent_rules(&devices);
    write_agent_rules(&cores);
    write_channels(&home, d2h_channels, COUNT_OF(d2h_channels));
    home.end = 1; /* these have no sender */
    write_channels(&home, home_channels, COUNT_OF(home_channels));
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
    write_tables_and_rules(&model->system, out);
    flitsim_text_printf(out, "%s", flitsim_murphi_ending);
}
