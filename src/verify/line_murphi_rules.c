/* The rules of the Murphi model: one for each channel, and one for each operation. */
#include "verify/line_murphi.h"

/* A kind of rule that gives one table an event. Its strings are Murphi. */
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
static const struct inlet h2d_inlets[] = {
    { "takes an H2D response", RANGE(GO_I, EXT_CMP), "agents[a].h2d_response != C_none",
      "agents[a].h2d_response", "META_I", "0", "agents[a].h2d_response := C_none;" },
    { "takes H2D data", RANGE(DATA, DATA_ERR), "agents[a].h2d_data != C_none",
      "agents[a].h2d_data", "META_I", "agents[a].h2d_value",
      "agents[a].h2d_data := C_none; agents[a].h2d_value := 0;" },
    { "takes a snoop", RANGE(SNP_DATA, SNP_CUR),
      "agents[a].h2d_request != C_none & snoop_may_arrive(a)",
      "agents[a].h2d_request", "META_I", "0", "agents[a].h2d_request := C_none;" },
};

static const struct inlet m2s_inlets[] = {
    { "takes a forward", RANGE(MEM_READ_FORWARD, MEM_WRITE_FORWARD), "memory.forward != C_none",
      "memory.forward", "memory.forward_meta", "0",
      "memory.forward := C_none; memory.forward_meta := META_I;" },
    { "takes an M2S request", RANGE(FIRST_MEM_REQUEST, MEM_WRITE_INVALIDATE),
      "request_may_arrive()", "memory.request", "memory.request_meta", "memory.carried",
      "take_request();" },
};

static const struct inlet d2h_inlets[] = {
    { "takes an answer", RANGE(RSP_I_HIT_I, RSP_V_FWD_V), "agents[a].d2h_response != H_none",
      "agents[a].d2h_response", "false", "0", "agents[a].d2h_response := H_none;" },
    { "takes D2H data", RANGE(LINE_DATA, BOGUS_DATA), "agents[a].d2h_data != H_none",
      "agents[a].d2h_data", "false", "agents[a].d2h_value",
      "agents[a].d2h_data := H_none; agents[a].d2h_value := 0;" },
    { "takes a request", RANGE(RD_CURR, CACHE_FLUSHED),
      "home.state = HOME_IDLE & agents[a].d2h_request != H_none",
      "agents[a].d2h_request", "is_owner(a)", "0", "agents[a].d2h_request := H_none;" },
};

static const struct inlet home_inlets[] = {
    { "takes a reply", RANGE(CMP, MEMORY_ERROR), "memory.reply != H_none",
      "memory.reply", "false", "memory.carried", "memory.reply := H_none; memory.carried := 0;" },
    { "ends its snoops", SET(SNOOPS_OVER), "snoops_over()", "H_snoops_over", "false", "0", "" },
};

/* By whether there is a snoop filter. */
static const struct inlet filter_inlets[] = {
    { "forgets", SET(FORGET), "home.state = HOME_IDLE", "H_forget", "false", "0", "" },
    { "back-invalidates", SET(BACK_INVALIDATE), "home.state = HOME_IDLE", "H_back_invalidate",
      "false", "0", "" },
};
/* clang-format on */

/* The agents from `first` to before `end`, and the table that their rules run. */
struct group {
    const struct line_system *system;
    enum line_table table;
    const char *name;
    unsigned first;
    unsigned end;
    struct text *out;
};

static const struct table *table_of(const struct group *group)
{
    return &group->system->tables[group->table];
}

static void add_offer_name(const struct group *group, const struct inlet *inlet)
{
    flitsim_text_printf(group->out, "%s", group->name);
    flitsim_murphi_name("_", inlet->name, group->out);
}

static void write_offer(const struct group *group, const struct inlet *inlet)
{
    bool home = group->table == HOME_TABLE;

    flitsim_text_printf(group->out, "\nfunction ");
    add_offer_name(group, inlet);
    flitsim_text_printf(group->out,
                        "(a: agent; e: %s; choice: option): boolean;\nvar s: %s; begin\n",
                        home ? "home_event; own: boolean" : "cache_event; m: meta",
                        home ? "home_state" : "line_state");
    flitsim_murphi_offers(group->system, table_of(group), inlet->events, group->out);
    flitsim_text_printf(group->out, "end;\n");
}

/* An `optional` event happens only where it has a row. Any other is an error where it has none. */
static void write_rule(const struct group *group, const struct inlet *inlet, bool optional)
{
    unsigned choices = flitsim_murphi_choices(group->system, table_of(group), inlet->events);
    bool home = group->table == HOME_TABLE;
    struct text *out = group->out;

    if (choices == 0 || group->first == group->end)
        return;
    if (optional || choices > 1)
        write_offer(group, inlet);
    flitsim_text_printf(out, "\nruleset a: %u .. %u; choice: 0 .. %u do rule \"%s %s\"\n  %s",
                        group->first, group->end - 1, choices - 1, group->name, inlet->name,
                        inlet->guard);
    if (optional || choices > 1) {
        flitsim_text_printf(out, " &\n  (%s", optional ? "" : "choice = 0 | ");
        add_offer_name(group, inlet);
        flitsim_text_printf(out, "(a, %s, %s, choice))", inlet->event, inlet->context);
    }
    flitsim_text_printf(out, "\n==> var %s; v: value; begin\n",
                        home ? "s, next: home_state; e: home_event; own: boolean"
                             : "s, next: line_state; e: cache_event; m: meta");
    flitsim_text_printf(out, "  e := %s; %s := %s; v := %s;\n", inlet->event, home ? "own" : "m",
                        inlet->context, inlet->value);
    if (inlet->receive[0] != '\0')
        flitsim_text_printf(out, "  %s\n", inlet->receive);
    flitsim_murphi_rows(group->system, table_of(group), inlet->events, out);
    flitsim_text_printf(out, "end; end;\n");
}

static void write_channels(const struct group *group, const struct inlet *inlets, size_t count)
{
    for (size_t i = 0; i < count; i++)
        write_rule(group, &inlets[i], false);
}

static void write_operation(const struct group *group, unsigned event)
{
    struct text name = { 0 };
    struct text identifier = { 0 };
    struct text receive = { 0 };

    flitsim_text_printf(&name, "begins %s", flitsim_cache_events[event]);
    flitsim_murphi_events(flitsim_cache_events, SET(event), &identifier);
    flitsim_text_printf(&receive, "agents[a].access := %s;",
                        flitsim_murphi_accesses[flitsim_line_access_of(event)]);

    const struct inlet inlet = {
        .name = flitsim_text_string(&name),
        .events = SET(event),
        .guard = "agents[a].access = NO_OPERATION",
        .event = flitsim_text_string(&identifier),
        .context = "META_I",
        .value = "0",
        .receive = flitsim_text_string(&receive),
    };

    write_rule(group, &inlet, true);
    group->out->failed |= name.failed || identifier.failed || receive.failed;
    flitsim_text_free(&name);
    flitsim_text_free(&identifier);
    flitsim_text_free(&receive);
}

/* The cores among the group, which come last, have fewer operations. */
static void write_agent_rules(const struct group *group)
{
    struct group devices = *group;

    devices.end =
        (unsigned)max_u64(min_u64(group->end, group->system->options.devices), group->first);
    write_channels(group, h2d_inlets, COUNT_OF(h2d_inlets));
    if (group->table == DCOH_TABLE)
        write_channels(group, m2s_inlets, COUNT_OF(m2s_inlets));
    for (unsigned event = 0; event < AGENT_EVENT_COUNT; event++)
        write_operation(flitsim_line_model_events(CORE_TABLE) >> event & 1 ? group : &devices,
                        event);
}

void flitsim_murphi_rules(const struct line_system *system, struct text *out)
{
    const struct line_options *options = &system->options;
    bool flawed = system->tables[DEVICE_TABLE].row_count != system->tables[CORE_TABLE].row_count;
    unsigned first_cache = options->type2;
    unsigned first_sound = flawed ? options->devices : first_cache;
    unsigned end = system->agent_count;
    struct group home = { system, HOME_TABLE, "home", 0, end, out };

    write_agent_rules(&(struct group){ system, DCOH_TABLE, "dcoh", 0, first_cache, out });
    write_agent_rules(
        &(struct group){ system, DEVICE_TABLE, "flawed_cache", first_cache, first_sound, out });
    write_agent_rules(&(struct group){ system, CORE_TABLE, "cache", first_sound, end, out });
    write_channels(&home, d2h_inlets, COUNT_OF(d2h_inlets));
    home.end = 1; /* the rest have no sender */
    write_channels(&home, home_inlets, COUNT_OF(home_inlets));
    write_rule(&home, &filter_inlets[options->snoop_filter], true);
}
