/* Gives a booted system its workloads, and them their addresses. */
#include "scenario/system.h"

static struct placement *build_placement(struct system *system, const struct workload_spec *spec,
                                         const struct target_spec *target)
{
    struct placement *placement = ARENA_NEW(&system->sim.arena, struct placement);
    struct share *shares = ARENA_ARRAY(&system->sim.arena, struct share, target->share_count);

    if (placement == NULL || shares == NULL)
        return NULL;
    for (size_t i = 0; i < target->share_count; i++)
        shares[i] = (struct share){ .zone = &system->zones[target->shares[i].region],
                                    .weight = target->shares[i].weight };
    *placement = (struct placement){
        .sim = &system->sim,
        .shares = shares,
        .share_count = target->share_count,
        .page_shift = log2_u64(spec->page_bytes),
        .at = target->at,
    };
    if (spec->trace.path != NULL || target->share_count > 1)
        return flitsim_place_on_touch(placement) ? placement : NULL;
    flitsim_place_contiguously(placement, spec->pattern.footprint_bytes);
    return placement;
}

static struct memory *memory_for(struct system *system, const struct workload_spec *spec,
                                 const struct feed_reader *reader)
{
    struct component *agent = &system->components[spec->agent];
    bool by_default = reader != NULL && reader->feed->traits.above_caches;

    if (spec->cached == CHOICE_NO || (spec->cached == CHOICE_DEFAULT && !by_default))
        return &agent->host->memory;
    if (agent->cache == NULL)
        agent->cache = flitsim_cache_new(
            &system->sim, &system->scenario->components[spec->agent].cache, &agent->host->memory);
    return agent->cache != NULL ? &agent->cache->memory : NULL;
}

static bool build_workload(struct system *system, size_t index, bool baseline)
{
    const struct workload_spec *spec = &system->scenario->workloads[index];
    struct feed_reader *reader = system->readers[index];
    bool moved = baseline && spec->baseline.share_count > 0;
    struct workload_setup setup = {
        .name = spec->entry.name,
        .schedule = spec->schedule,
        .core = system->scenario->components[spec->agent].core,
        .locator = { flitsim_host_part_at, system->components[spec->agent].host },
    };

    setup.source = reader != NULL
                       ? flitsim_trace_source_new(&system->sim, reader)
                       : flitsim_pattern_new(&system->sim, spec->entry.name, &spec->pattern);
    setup.placement = build_placement(system, spec, moved ? &spec->baseline : &spec->target);
    setup.memory = memory_for(system, spec, reader);
    if (setup.source == NULL || setup.placement == NULL || setup.memory == NULL)
        return false;
    system->workloads[index] = flitsim_workload_new(&system->sim, &setup);
    return system->workloads[index] != NULL;
}

bool flitsim_system_add_workloads(struct system *system, bool baseline)
{
    for (size_t i = 0; i < system->scenario->workload_count; i++)
        if (!build_workload(system, i, baseline))
            return false;
    return true;
}
