/* The Gen-Z `links` and `components` of a result. */
#include "report/genz/result.h"

#define GIGA 1e9

/* Links */

static void add_direction(struct json_node node, const struct system *system,
                          const struct usage *usages, const struct genz_port *sender)
{
    const struct genz_port_stats *stats = &sender->stats;
    double busy = flitsim_port_usage(system, usages, sender);

    flitsim_json_string(node, "from", sender->user.name);
    flitsim_json_count(node, "packets", stats->packets);
    flitsim_json_count(node, "bytes", stats->bytes);
    flitsim_json_real(node, "utilization", busy);
    flitsim_json_real(node, "data_utilization",
                      busy * (double)stats->payload_bytes / (double)max_u64(stats->bytes, 1));
    flitsim_json_count(node, "crc_errors", stats->crc_errors);
    flitsim_json_count(node, "expired", stats->expired);
    flitsim_json_count(node, "lost", stats->lost);
    flitsim_json_count(node, "credit_stalls", stats->credit_stalls);
}

void flitsim_result_genz_links(struct json_node links, const struct system *system,
                               const struct usage *usages)
{
    static const char *const modes[] = {
        [GENZ_EXPLICIT] = "genz",
        [GENZ_P2P_CORE] = "p2p-core",
        [GENZ_P2P_COHERENCY] = "p2p-coherency",
        [GENZ_P2P_VENDOR] = "p2p-vendor",
    };

    for (size_t i = 0; i < system->scenario->genz_link_count; i++) {
        const struct genz_link *link = system->genz_links[i];
        struct json_node node = flitsim_json_object(links, link->name);

        flitsim_json_string(node, "mode", modes[link->config.opclasses]);
        flitsim_json_count(node, "lanes", link->config.lanes);
        flitsim_json_real(node, "gt_per_s", (double)link->config.transfers_per_s / GIGA);
        flitsim_json_bool(node, "failed", !flitsim_genz_link_is_up(link));
        flitsim_json_count(node, "outages", link->epoch);
        add_direction(flitsim_json_object(node, "down"), system, usages, &link->ports[0]);
        add_direction(flitsim_json_object(node, "up"), system, usages, &link->ports[1]);
    }
}

/* What every component has */

static void add_identity(struct json_node node, const struct system *system, size_t index)
{
    static const char *const states[] = {
        [C_DOWN] = "c-down", [C_CFG] = "c-cfg", [C_UP] = "c-up", [C_LP] = "c-lp", [C_DLP] = "c-dlp",
    };
    const struct genz_component *component = system->components[index].genz;

    flitsim_json_string(node, "state",
                        component->absent ? "absent"
                                          : states[flitsim_genz_core(component, CORE_C_STATE)]);
    flitsim_json_bool(node, "contained", flitsim_genz_core(component, CORE_CONTAINED) != 0);
    flitsim_result_gcid(node, "gcid", flitsim_system_gcid(system, index, 0));

    struct json_node gcids = flitsim_json_array(node, "gcids");
    for (unsigned i = 0; i < GENZ_MOST_OWN_CIDS; i++)
        if (flitsim_genz_core(component, CORE_CIDS_VALID) >> i & 1)
            flitsim_result_gcid(gcids, NULL, flitsim_system_gcid(system, index, i));
}

static void add_traffic(struct json_node node, const struct genz_component *component)
{
    const struct genz_conventions *conventions = component->fabric->conventions;
    const struct genz_component_stats *stats = &component->stats;
    const struct genz_request_stats *requests = &component->requests.stats;

    flitsim_json_count(node, "control_reads", stats->control_reads);
    flitsim_json_count(node, "control_writes", stats->control_writes);
    flitsim_json_count(node, "directed_relays", stats->directed_relays);
    flitsim_json_count(node, "discarded", stats->discarded);
    flitsim_json_count(node, "unroutable", stats->unroutable);
    flitsim_json_count(node, "timeouts", requests->timeouts);
    flitsim_json_count(node, "retransmissions", requests->retransmissions);
    flitsim_json_count(node, "given_up", requests->given_up);
    flitsim_json_count(node, "stray_answers", requests->stray_answers);
    flitsim_result_reasons(flitsim_json_object(node, "reasons_sent"), conventions,
                           stats->reasons_sent, false);
    flitsim_result_reasons(flitsim_json_object(node, "reasons_received"), conventions,
                           requests->reasons_received, false);
}

static void add_events(struct json_node parent, const struct genz_events *events)
{
    struct json_node node = flitsim_json_object(parent, "events");

    flitsim_result_event_counts(node, &events->counts);
    if (events->counts.transmissions > 0)
        flitsim_json_count(node, "last_event_id", events->last_event_id);
    else
        flitsim_json_null(node, "last_event_id");
}

/* What each kind adds */

static void add_requester(struct json_node node, const struct component *part,
                          const struct usage *usage)
{
    const struct genz_requester *requester = part->genz_requester;
    const struct local_memory *local = requester->local;

    flitsim_json_count(node, "reads", local != NULL ? local->reads : 0);
    flitsim_json_count(node, "writes", local != NULL ? local->writes : 0);
    flitsim_json_ns(node, "longest_wait_ns", (double)requester->stats.longest_wait_ps);
    flitsim_json_count(node, "most_rnr_naks", part->genz->requests.stats.most_rnr_naks);
    flitsim_json_count(node, "held_writes", requester->stats.held_writes);
    flitsim_json_count(node, "unsent", requester->stats.unsent);
    flitsim_json_count(node, "p2p_events_taken", part->genz->events.p2p_events_taken);
    if (local != NULL)
        flitsim_result_media(node, &requester->config->media, usage);
    else
        flitsim_json_null(node, "media");
    flitsim_result_cache(node, part->cache);
}

static void add_screens(struct json_node parent, const struct genz_memory *memory)
{
    const struct genz_fairness *fairness = &memory->screens.fairness;
    struct json_node node = flitsim_json_object(parent, "screens");

    flitsim_json_bool(node, "enabled", memory->component->config->screens);
    flitsim_json_count(node, "epochs", memory->screens.epochs);
    flitsim_json_count(node, "most_waiting", fairness->most_waiting);
    flitsim_json_count(node, "most_passed", fairness->most_passed);
    flitsim_json_count(node, "starved", fairness->starved);
}

static void add_memory(struct json_node node, const struct genz_memory *memory,
                       const struct usage *usage)
{
    flitsim_json_count(node, "reads", memory->stats.reads);
    flitsim_json_count(node, "writes", memory->stats.writes);
    flitsim_json_count(node, "partial_writes", memory->stats.partial_writes);
    flitsim_json_count(node, "vendor_requests", memory->stats.vendor_requests);
    flitsim_json_count(node, "most_queued", memory->stats.most_queued);
    flitsim_json_count(node, "late_answers", memory->stats.late_answers);
    flitsim_json_count(node, "rnr_naks", flitsim_rnr_naks(memory->component->stats.reasons_sent));
    add_screens(node, memory);
    flitsim_result_media(node, &memory->config->media, usage);
}

static void add_manager(struct json_node parent, const struct genz_survey *survey)
{
    const struct genz_manager_stats *stats = &survey->stats;
    struct json_node node = flitsim_json_object(parent, "manager");

    flitsim_json_string(node, "role", flitsim_genz_role_name(survey->role));
    flitsim_json_bool(node, "in_charge", survey->in_charge);
    flitsim_json_bool(node, "took_over", survey->took_over);
    flitsim_json_bool(node, "dead", survey->dead);
    flitsim_result_uuid(node, "mgr_uuid", survey->mgr_uuid);
    flitsim_json_count(node, "found", survey->node_count);
    if (stats->discovery_ps > 0)
        flitsim_json_ns(node, "discovery_time_ns", (double)stats->discovery_ps);
    else
        flitsim_json_null(node, "discovery_time_ns");
    flitsim_json_count(node, "control_reads", stats->control_reads);
    flitsim_json_count(node, "control_writes", stats->control_writes);
    flitsim_json_count(node, "control_failures", stats->control_failures);
    flitsim_json_count(node, "events_handled", stats->events_handled);
    flitsim_json_count(node, "events_duplicate", stats->events_duplicate);
    flitsim_json_count(node, "events_lost", stats->events_lost);
    flitsim_json_count(node, "halts", stats->halts);
    flitsim_json_count(node, "reroutes", stats->reroutes);
}

void flitsim_result_genz_component(struct json_node node, const struct system *system, size_t index,
                                   const struct usage *usage)
{
    const struct component_spec *spec = &system->scenario->components[index];
    const struct component *part = &system->components[index];

    flitsim_json_string(node, "kind", flitsim_component_kind_name(spec->kind));
    flitsim_json_string(node, "group", spec->entry.group);
    add_identity(node, system, index);
    if (part->genz_requester != NULL)
        add_requester(node, part, usage);
    if (part->genz_memory != NULL)
        add_memory(node, part->genz_memory, usage);
    if (part->genz_switch != NULL) {
        flitsim_json_count(node, "relayed", part->genz_switch->relayed);
        flitsim_json_count(node, "relayed_to_subnets", part->genz_switch->relayed_to_subnets);
    }
    if (part->genz_manager != NULL)
        add_manager(node, flitsim_genz_manager_survey(part->genz_manager));
    else
        flitsim_json_null(node, "manager");
    add_traffic(node, part->genz);
    add_events(node, &part->genz->events);
}
