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
    flitsim_result_media(node, &host->config.media, usage);
    flitsim_result_cache(node, part->cache);
}

static void add_type3(struct json_node node, const struct component *part,
                      const struct usage *usage)
{
    const struct type3 *device = part->type3;

    flitsim_json_string(node, "kind", "type3");
    flitsim_json_count(node, "reads", device->stats.reads);
    flitsim_json_count(node, "writes", device->stats.writes);
    flitsim_json_count(node, "partial_writes", device->stats.partial_writes);
    flitsim_json_count(node, "poisoned_reads", device->stats.poisoned_reads);
    flitsim_json_count(node, "most_queued", device->stats.most_queued);
    flitsim_result_media(node, &device->config.media, usage);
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
                            &usages[scenario->links[i].device], flitsim_reached_ps(system));
    flitsim_result_socket_links(links, system);
    flitsim_result_genz_links(links, system, usages);
    for (size_t i = 0; i < scenario->component_count; i++) {
        const struct component_spec *spec = &scenario->components[i];
        const struct component *part = &system->components[i];
        struct json_node node = flitsim_json_object(components, spec->entry.name);

        if (spec->kind == COMPONENT_HOST) {
            add_host(node, part, &usages[i]);
            flitsim_result_home(node, part, spec->cores);
        } else if (spec->kind == COMPONENT_TYPE3) {
            add_type3(node, part, &usages[i]);
        } else if (flitsim_is_genz(spec->kind)) {
            flitsim_result_genz_component(node, system, i, &usages[i]);
        } else {
            add_accelerator(node, spec, part, &usages[i]);
        }
        flitsim_result_dtlb(node, part);
        flitsim_result_ras(node, part);
    }
}
