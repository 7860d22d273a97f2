/* Builds a system from its description. Only memory can run out here. */
#include "scenario/system.h"

#include <stdlib.h>

static bool build_component(struct system *system, size_t index)
{
    const struct scenario *scenario = system->scenario;
    const struct component_spec *spec = &scenario->components[index];
    struct component *component = &system->components[index];

    if (spec->kind == COMPONENT_TYPE3) {
        component->type3 = flitsim_type3_new(&system->sim, spec->entry.name, &spec->type3);
        return component->type3 != NULL;
    }
    size_t windows = 0;
    for (size_t i = 0; i < scenario->region_count; i++)
        windows += scenario->regions[i].host == index;
    component->host = flitsim_host_new(&system->sim, spec->entry.name, &spec->host, windows);
    return component->host != NULL;
}

static bool install_flaws(const struct component_spec *spec, struct port *port)
{
    for (size_t i = 0; i < spec->flaw_count; i++)
        if (!flitsim_flaw_install(spec->flaws[i], port))
            return false;
    return true;
}

static bool build_link(struct system *system, size_t index)
{
    const struct scenario *scenario = system->scenario;
    const struct link_spec *spec = &scenario->links[index];
    struct link *link = flitsim_link_new(&system->fabric, spec->entry.name, &spec->config, CXL_MEM);

    if (link == NULL)
        return false;
    system->links[index] = link;
    system->root_ports[index] =
        flitsim_host_add_root_port(system->components[spec->host].host, &link->ports[DOWN]);
    flitsim_type3_plug(system->components[spec->device].type3, &link->ports[UP]);
    return system->root_ports[index] != NULL &&
           install_flaws(&scenario->components[spec->host], &link->ports[DOWN]) &&
           install_flaws(&scenario->components[spec->device], &link->ports[UP]);
}

/* Programs the decoders of the host and of the devices alike, as firmware would. */
static void map_region(struct system *system, size_t index)
{
    const struct scenario *scenario = system->scenario;
    const struct region_spec *spec = &scenario->regions[index];
    struct zone *zone = &system->zones[index];

    *zone = (struct zone){ .name = spec->entry.name, .size_bytes = spec->size_bytes };
    if (spec->ways == 0)
        return;

    struct window window = { .decoder = { .size_bytes = spec->size_bytes,
                                          .granule_shift = log2_u64(spec->granularity_bytes),
                                          .ways = (unsigned)spec->ways } };
    for (size_t way = 0; way < spec->ways; way++)
        window.targets[way] = system->root_ports[scenario->components[spec->devices[way]].link];
    flitsim_host_map(system->components[spec->host].host, &window);
    for (size_t way = 0; way < spec->ways; way++)
        system->components[spec->devices[way]].type3->decoder = window.decoder;
    zone->base = window.decoder.base;
}

/* The links initialise and hand out their credits. Results count from there, unless one fails. */
static void boot(struct system *system)
{
    flitsim_clock_run(&system->sim.clock, NEVER, UINT64_MAX);
    system->zero_ps = flitsim_now(&system->sim);
    for (size_t i = 0; i < system->scenario->link_count; i++)
        if (!system->links[i]->failed)
            flitsim_link_clear_stats(system->links[i]);
}

static bool build(struct system *system, const struct system_options *options)
{
    const struct scenario *scenario = system->scenario;
    struct arena *arena = &system->sim.arena;

    system->components = ARENA_ARRAY(arena, struct component, scenario->component_count);
    system->links = ARENA_ARRAY(arena, struct link *, scenario->link_count);
    system->root_ports = ARENA_ARRAY(arena, struct root_port *, scenario->link_count);
    system->zones = ARENA_ARRAY(arena, struct zone, scenario->region_count);
    system->workloads = ARENA_ARRAY(arena, struct workload *, scenario->workload_count);

    bool ok = system->components != NULL && system->links != NULL && system->root_ports != NULL &&
              system->zones != NULL && system->workloads != NULL &&
              flitsim_fabric_init(&system->fabric, &system->sim, options->bytes);
    for (size_t i = 0; ok && i < scenario->component_count; i++)
        ok = build_component(system, i);
    for (size_t i = 0; ok && i < scenario->link_count; i++)
        ok = build_link(system, i);
    if (!ok)
        return false;
    for (size_t i = 0; i < scenario->region_count; i++)
        map_region(system, i);
    boot(system);
    return flitsim_system_add_workloads(system, options->baseline) &&
           system->sim.status == FLITSIM_OK;
}

enum flitsim_status flitsim_system_new(const struct scenario *scenario,
                                       const struct system_options *options, struct system **out,
                                       flitsim_error **err)
{
    struct system *system = calloc(1, sizeof(*system));

    if (system == NULL)
        return flitsim_fail_memory(err);
    system->scenario = scenario;
    system->readers = options->readers;
    system->end_ps = NEVER;
    system->sim.seed = scenario->seed;
    if (!build(system, options)) {
        flitsim_system_free(system);
        return flitsim_fail_memory(err);
    }
    *out = system;
    return FLITSIM_OK;
}

void flitsim_system_free(struct system *system)
{
    if (system != NULL)
        flitsim_sim_release(&system->sim);
    free(system);
}
