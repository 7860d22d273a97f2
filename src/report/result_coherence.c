/* What caching devices, DTLBs, Home agents and socket links add to a result. */
#include "report/result.h"

void flitsim_result_hits(struct json_node node, uint64_t hits, uint64_t misses, uint64_t writebacks)
{
    flitsim_json_count(node, "hits", hits);
    flitsim_json_count(node, "misses", misses);
    flitsim_json_count(node, "writebacks", writebacks);
    flitsim_json_real(node, "hit_rate", flitsim_ratio((double)hits, (double)(hits + misses)));
}

static void add_agent(struct json_node parent, const struct agent *agent)
{
    const struct agent_stats *stats = &agent->stats;
    struct json_node node = flitsim_json_object(parent, "cache");

    flitsim_result_hits(node, stats->hits, stats->misses, stats->writebacks);
    flitsim_json_count(node, "snoops", stats->snoops);

    struct json_node requests = flitsim_json_object(node, "requests");
    for (size_t event = 0; event < REQUEST_COUNT; event++)
        flitsim_json_count(requests, flitsim_home_events[event], stats->requests[event]);
}

void flitsim_result_home(struct json_node host, const struct component *part, uint64_t core_count)
{
    struct json_node cores = flitsim_json_object(host, "cores");

    for (size_t i = 0; part->cores != NULL && i < core_count; i++)
        if (part->cores[i] != NULL)
            add_agent(flitsim_json_object(cores, strchr(part->cores[i]->setup.name, '.') + 1),
                      part->cores[i]);
    if (part->io_agent != NULL)
        add_agent(flitsim_json_object(cores, "io"), part->io_agent);
    if (part->socket == NULL) {
        flitsim_json_null(host, "home");
        return;
    }
    const struct home_stats *stats = &part->socket->stats;
    struct json_node node = flitsim_json_object(host, "home");

    flitsim_json_count(node, "requests", stats->requests);
    flitsim_json_count(node, "conflicts", stats->conflicts);
    flitsim_json_count(node, "snoops", stats->snoops);
    flitsim_json_count(node, "needless_snoops", stats->needless_snoops);
    flitsim_json_count(node, "back_invalidations", stats->back_invalidations);
}

void flitsim_result_accelerator(struct json_node node, const struct accelerator *device)
{
    add_agent(node, device->agent);
    if (device->memory == NULL)
        return;
    const struct type2_stats *stats = &device->memory->stats;

    flitsim_json_count(node, "reads", stats->reads);
    flitsim_json_count(node, "writes", stats->writes);
    flitsim_json_count(node, "host_requests", stats->host_requests);
    flitsim_json_count(node, "forwards", stats->forwards);
    flitsim_json_count(node, "flips_to_device", stats->flips_to_device);
    flitsim_json_count(node, "flips_to_host", stats->flips_to_host);
}

void flitsim_result_dtlb(struct json_node device, const struct component *part)
{
    if (part->page_table == NULL)
        return;
    const struct dtlb_stats *stats = flitsim_dtlb_stats(part->controls->dtlb);
    struct json_node node = flitsim_json_object(device, "dtlb");

    flitsim_json_count(node, "hits", stats->hits);
    flitsim_json_count(node, "misses", stats->misses);
    flitsim_json_real(node, "hit_rate",
                      flitsim_ratio((double)stats->hits, (double)(stats->hits + stats->misses)));
    flitsim_json_count(node, "invalidations", stats->invalidations);
    flitsim_json_count(node, "remaps", part->page_table->remaps);
    flitsim_json_count(node, "io_only_accesses", stats->io_only_accesses);
}

void flitsim_result_socket_links(struct json_node links, const struct system *system)
{
    static const char *const ways[] = { "down", "up" };

    for (size_t i = 0; i < system->scenario->socket_link_count; i++) {
        const struct socket_link_spec *spec = &system->scenario->socket_links[i];
        struct json_node link = flitsim_json_object(links, spec->entry.name);

        flitsim_json_string(link, "mode", "socket");
        for (size_t way = 0; way < COUNT_OF(ways); way++) {
            struct json_node node = flitsim_json_object(link, ways[way]);
            const struct pipe *pipe = flitsim_socket_pipe(system, spec, way);

            flitsim_json_count(node, "transfers", pipe->messages);
            flitsim_json_real(node, "utilization", flitsim_pipe_usage(system, pipe));
        }
    }
}
