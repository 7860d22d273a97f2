/* The `links` and `components` of a result. */
#include "report/genz/result.h"

void flitsim_result_media(struct json_node parent, const struct media_config *config,
                          const struct usage *usage)
{
    struct json_node node = flitsim_json_object(parent, "media");

    flitsim_json_string(node, "preset", config->preset);
    flitsim_json_string(node, "source", config->source);
    flitsim_json_real(node, "utilization", usage->media_busy);
    for (size_t i = 0; i < usage->media.counter_count; i++)
        flitsim_json_count(node, usage->media.counters[i].name, usage->media.counters[i].value);
}

void flitsim_result_cache(struct json_node parent, const struct cache *cache)
{
    if (cache == NULL) {
        flitsim_json_null(parent, "cache");
        return;
    }
    flitsim_result_hits(flitsim_json_object(parent, "cache"), cache->stats.hits,
                        cache->stats.misses, cache->stats.writebacks);
}

static void add_host(struct json_node node, const struct component *part, const struct usage *usage)
{
    const struct host *host = part->host;

    flitsim_json_string(node, "kind", "host");
    flitsim_json_count(node, "reads", host->local.reads);
    flitsim_json_count(node, "writes", host->local.writes);
    flitsim_json_count(node, "throttled", host->throttled);
    flitsim_result_media(node, &host->config.media, usage);
    flitsim_result_cache(node, part->cache);
}

static void add_type3_stats(struct json_node node, const struct type3_stats *stats)
{
    flitsim_json_count(node, "reads", stats->reads);
    flitsim_json_count(node, "writes", stats->writes);
    flitsim_json_count(node, "partial_writes", stats->partial_writes);
    flitsim_json_count(node, "poisoned_reads", stats->poisoned_reads);
}

static void add_loads(struct json_node node, const struct qos *qos)
{
    static const char *const names[] = { "light", "optimal", "moderate", "severe" };

    for (size_t load = 0; load < COUNT_OF(names); load++)
        flitsim_json_count(node, names[load], qos->reported[load]);
}

/* The counts are those of all its logical devices. */
static void add_type3(struct json_node node, const struct component_spec *spec,
                      const struct type3_queue *queue, const struct usage *usage)
{
    struct type3_stats total = { 0 };

    for (size_t ld = 0; ld < max_u64(spec->type3.ld_count, 1); ld++) {
        const struct type3_stats *stats = &queue->devices[ld]->stats;

        total.reads += stats->reads;
        total.writes += stats->writes;
        total.partial_writes += stats->partial_writes;
        total.poisoned_reads += stats->poisoned_reads;
    }
    flitsim_json_string(node, "kind", "type3");
    add_type3_stats(node, &total);
    flitsim_json_count(node, "most_queued", queue->most_queued);
    flitsim_result_media(node, &spec->type3.media, usage);
    if (queue->qos != NULL)
        add_loads(flitsim_json_object(node, "load"), queue->qos);
}

static void add_binding(struct json_node node, const struct system *system, size_t device)
{
    const struct slot *slot = system->components[device].slot;
    const struct scenario *scenario = system->scenario;

    if (flitsim_is_behind_a_switch(scenario, device) &&
        !flitsim_has_lds(&scenario->components[device]))
        flitsim_json_string(node, "host",
                            slot != NULL && slot->is_bound
                                ? scenario->components[slot->spec->host].entry.name
                                : "none");
}

static void add_logical_devices(struct json_node device, const struct system *system,
                                const struct component_spec *spec)
{
    for (size_t i = spec->first_ld; i < spec->first_ld + spec->type3.ld_count; i++) {
        const struct component *ld = &system->components[i];
        struct json_node node = flitsim_json_object(device, strchr(ld->type3->name, '.') + 1);

        flitsim_json_count(node, "capacity_bytes", ld->type3->config.capacity_bytes);
        add_binding(node, system, i);
        add_type3_stats(node, &ld->type3->stats);
        flitsim_result_ras(node, ld);
    }
}

static void add_switch(struct json_node node, const struct switch_stats *stats)
{
    flitsim_json_string(node, "kind", "switch");
    flitsim_json_count(node, "messages", stats->messages);
    flitsim_json_count(node, "blocked", stats->blocked);
    flitsim_json_count(node, "tlps", stats->tlps);
    flitsim_json_count(node, "unreachable", stats->unreachable);
    flitsim_json_count(node, "binds", stats->binds);
    flitsim_json_count(node, "unbinds", stats->unbinds);
}

/* One that is not plugged in has done nothing. */
static void add_accelerator(struct json_node node, const struct component_spec *spec,
                            const struct component *part, const struct usage *usage)
{
    flitsim_json_string(node, "kind", flitsim_component_kind_name(spec->kind));
    if (part->accelerator == NULL)
        return;
    flitsim_result_accelerator(node, part->accelerator);
    if (part->accelerator->memory != NULL)
        flitsim_result_media(node, &spec->accelerator.media, usage);
}

void flitsim_result_parts(struct json_node root, const struct system *system,
                          const struct usage *usages)
{
    const struct scenario *scenario = system->scenario;
    struct json_node links = flitsim_json_object(root, "links");
    struct json_node components = flitsim_json_object(root, "components");

    for (size_t i = 0; i < scenario->link_count; i++)
        flitsim_result_link(flitsim_json_object(links, system->links[i]->name), system->links[i],
                            flitsim_link_usage(system, usages, i), flitsim_reached_ps(system));
    flitsim_result_socket_links(links, system);
    flitsim_result_genz_links(links, system, usages);
    for (size_t i = 0; i < scenario->component_count && scenario->components[i].whole == NO_INDEX;
         i++) {
        const struct component_spec *spec = &scenario->components[i];
        const struct component *part = &system->components[i];
        struct json_node node = flitsim_json_object(components, spec->entry.name);

        if (spec->kind == COMPONENT_HOST) {
            add_host(node, part, &usages[i]);
            flitsim_result_home(node, part, spec->cores);
        } else if (spec->kind == COMPONENT_TYPE3) {
            add_type3(node, spec, flitsim_queue_of(part), &usages[i]);
            add_logical_devices(node, system, spec);
        } else if (spec->kind == COMPONENT_SWITCH) {
            add_switch(node, &part->cxl_switch->stats);
        } else if (flitsim_is_genz(spec->kind)) {
            flitsim_result_genz_component(node, system, i, &usages[i]);
        } else {
            add_accelerator(node, spec, part, &usages[i]);
        }
        if (spec->is_external)
            flitsim_json_string(node, "external", flitsim_dock_level_name(spec->dock.level));
        add_binding(node, system, i);
        flitsim_result_dtlb(node, part);
        flitsim_result_ras(node, part);
    }
}
