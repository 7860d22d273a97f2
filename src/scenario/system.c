/* Builds a system from its description. Only memory can run out here, or an image be bad. */
#include "scenario/system.h"

#include <stdlib.h>

#include "cxl/cache/reorder.h"
#include "scenario/genz/system.h"
#include "scenario/system_images.h"

static bool build_component(struct system *system, size_t index)
{
    const struct scenario *scenario = system->scenario;
    const struct component_spec *spec = &scenario->components[index];
    struct component *component = &system->components[index];

    if (spec->kind == COMPONENT_TYPE3) {
        component->type3 = flitsim_type3_new(&system->sim, spec->entry.name, &spec->type3);
        return component->type3 != NULL;
    }
    if (spec->kind != COMPONENT_HOST)
        return true; /* it is built when it is plugged in, or with the rest of Gen-Z */

    size_t windows = 0;
    for (size_t i = 0; i < scenario->region_count; i++)
        windows += scenario->regions[i].host == index;
    component->host = flitsim_host_new(&system->sim, spec->entry.name, &spec->host, windows);
    return component->host != NULL;
}

static bool add_filters(const struct component_spec *spec, struct port *port)
{
    uint64_t reorder_ps = port->link->config.reorder_ps;
    unsigned broken_rules = 0;

    for (size_t i = 0; i < spec->flaw_count; i++) {
        const struct coherence_flaw *flaw = flitsim_as_coherence_flaw(spec->flaws[i]);
        broken_rules |= flaw != NULL ? flaw->broken_rules : 0;
        if (!flitsim_flaw_install(spec->flaws[i], port))
            return false;
    }
    return (reorder_ps == 0 && broken_rules == 0) ||
           flitsim_reorder_install(port, reorder_ps, broken_rules);
}

static bool plug_type3(struct system *system, size_t index)
{
    const struct link_spec *spec = &system->scenario->links[index];
    struct link *link = system->links[index];

    flitsim_type3_plug(system->components[spec->device].type3, &link->ports[UP]);
    system->root_ports[index] =
        flitsim_host_add_root_port(system->components[spec->host].host, &link->ports[DOWN]);
    return system->root_ports[index] != NULL;
}

static bool build_link(struct system *system, size_t index)
{
    static const unsigned channels[] = {
        [COMPONENT_TYPE1] = CXL_CACHE,
        [COMPONENT_TYPE2] = CXL_CACHE | CXL_MEM,
        [COMPONENT_TYPE3] = CXL_MEM,
        [COMPONENT_PCIE] = CXL_MEM,
    };
    const struct scenario *scenario = system->scenario;
    const struct link_spec *spec = &scenario->links[index];
    const struct component_spec *device = &scenario->components[spec->device];
    struct link *link =
        flitsim_link_new(&system->fabric, spec->entry.name, &spec->config, channels[device->kind]);

    system->links[index] = link;
    if (link == NULL)
        return false;
    for (size_t end = 0; end < DIRECTION_COUNT; end++) {
        const char *name = scenario->components[end == DOWN ? spec->host : spec->device].entry.name;

        link->ports[end].user.name = name;
        system->transactors[index][end] = flitsim_transactor_new(link->ports[end].io, name);
        if (system->transactors[index][end] == NULL)
            return false;
    }
    return (device->kind == COMPONENT_PCIE ? true
            : device->kind == COMPONENT_TYPE3
                ? plug_type3(system, index)
                : flitsim_system_plug_accelerator(system, spec, link)) &&
           add_filters(&scenario->components[spec->host], &link->ports[DOWN]) &&
           add_filters(device, &link->ports[UP]);
}

/* CXL's links train and the firmware configures their devices, and Gen-Z's managers discover their
 * fabrics. Results count from there, but for those of a CXL link that fails. */
static void boot(struct system *system)
{
    flitsim_system_start_events(system, true);
    flitsim_clock_run(&system->sim.clock, NEVER, UINT64_MAX);
    flitsim_tasks_trim(&system->tasks);
    system->sim.zero_ps = flitsim_now(&system->sim);
    for (size_t i = 0; i < system->scenario->link_count; i++)
        if (!system->links[i]->failed)
            flitsim_link_clear_stats(system->links[i]);
    flitsim_system_clear_genz_stats(system);
}

static bool load_images(struct system *system, const struct system_options *options)
{
    flitsim_error *error = NULL;
    bool will_save = options->readers != NULL && !options->baseline;
    enum flitsim_status status = flitsim_system_load_images(system, will_save, &error);

    if (status != FLITSIM_OK)
        flitsim_halt(&system->sim, status, error);
    return status == FLITSIM_OK;
}

static bool build(struct system *system, const struct system_options *options)
{
    const struct scenario *scenario = system->scenario;
    struct arena *arena = &system->sim.arena;

    system->components = ARENA_ARRAY(arena, struct component, scenario->component_count);
    system->links = ARENA_ARRAY(arena, struct link *, scenario->link_count);
    system->root_ports = ARENA_ARRAY(arena, struct root_port *, scenario->link_count);
    system->transactors =
        flitsim_arena_alloc(arena, scenario->link_count, sizeof(*system->transactors));
    system->zones = ARENA_ARRAY(arena, struct zone, scenario->region_count);
    system->workloads = ARENA_ARRAY(arena, struct workload *, scenario->workload_count);
    system->events = ARENA_ARRAY(arena, struct scheduled_event, scenario->event_count);

    bool ok = system->components != NULL && system->links != NULL && system->root_ports != NULL &&
              system->transactors != NULL && system->zones != NULL && system->workloads != NULL &&
              system->events != NULL &&
              flitsim_fabric_init(&system->fabric, &system->sim, options->bytes);
    for (size_t i = 0; ok && i < scenario->component_count; i++)
        ok = build_component(system, i);
    ok = ok && load_images(system, options) && flitsim_system_add_domains(system);
    for (size_t i = 0; ok && i < scenario->link_count; i++)
        ok = build_link(system, i);
    if (!ok || !flitsim_system_add_genz(system, options->bytes) ||
        !flitsim_system_add_functions(system) || !flitsim_system_add_drivers(system))
        return false;
    boot(system);
    if (options->readers == NULL)
        return system->sim.status == FLITSIM_OK;
    flitsim_system_start_events(system, false);
    return flitsim_system_add_workloads(system, options->baseline) &&
           flitsim_system_expect_images(system, options->baseline) &&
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
        enum flitsim_status status = system->sim.status;

        if (status == FLITSIM_OK)
            status = flitsim_fail_memory(err);
        else
            flitsim_error_copy(err, system->sim.error);
        flitsim_system_free(system);
        return status;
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
