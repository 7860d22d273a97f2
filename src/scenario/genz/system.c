/* Builds the Gen-Z side of a system. It is left unconfigured, for its managers to discover. */
#include "scenario/genz/system.h"

#include "genz/faults/flaws.h"

struct builder {
    struct system *system;
    const struct scenario *scenario;
    struct arena *arena;
    struct genz_plan *plan;
    struct genz_wishes *wishes; /* of the plan */
};

/* All Gen-Z regions lie in one address space, each after the one before. */
static void map_regions(const struct builder *builder)
{
    uint64_t base = 0;

    for (size_t i = 0; i < builder->scenario->region_count; i++) {
        const struct region_spec *region = &builder->scenario->regions[i];

        if (!flitsim_is_genz_region(builder->scenario, region))
            continue;
        builder->system->zones[i] =
            (struct zone){ region->entry.name, base, region->size_bytes, 0 };
        base += round_up(region->size_bytes, DECODER_ALIGNMENT_BYTES);
    }
}

static bool add_component(const struct builder *builder, size_t index)
{
    struct system *system = builder->system;
    const struct component_spec *spec = &builder->scenario->components[index];

    builder->wishes[index] = spec->genz.wishes;
    system->components[index].genz = flitsim_genz_component_new(
        &system->genz_fabric, &system->genz_log, spec->entry.name, &spec->genz.component);
    return system->components[index].genz != NULL;
}

static bool add_link(const struct builder *builder, size_t index)
{
    struct system *system = builder->system;
    const struct genz_link_spec *spec = &builder->scenario->genz_links[index];
    struct genz_link *link =
        flitsim_genz_link_new(&system->genz_fabric, spec->entry.name, &spec->config);

    system->genz_links[index] = link;
    for (size_t i = 0; link != NULL && i < COUNT_OF(spec->ends); i++)
        flitsim_genz_plug(system->components[spec->ends[i].component].genz, spec->ends[i].interface,
                          &link->ports[i]);
    return link != NULL;
}

/* The requester's targets are in the order of its ways. *targets counts those passed so far. */
static struct genz_way way_to(const struct builder *builder, size_t requester, size_t memory,
                              size_t *targets)
{
    const struct component_spec *spec = &builder->scenario->components[memory];
    size_t link = flitsim_p2p_link(builder->scenario, requester, memory);
    struct genz_way way = { .name = spec->entry.name,
                            .slow = spec->genz.memory.media.kind == MEDIA_BLOCK };

    if (link == NO_INDEX) {
        way.target = (*targets)++;
        return way;
    }

    const struct genz_end *ends = builder->scenario->genz_links[link].ends;
    const struct genz_end *near = &ends[ends[0].component != requester];

    way.p2p = &builder->system->components[requester].genz->interfaces[near->interface];
    return way;
}

static bool add_requester(const struct builder *builder, size_t index)
{
    const struct genz_spec *spec = &builder->scenario->components[index].genz;
    struct component *part = &builder->system->components[index];
    struct genz_window *windows =
        ARENA_ARRAY(builder->arena, struct genz_window, spec->region_count);
    size_t targets = 0;

    if (windows == NULL)
        return false;
    for (size_t i = 0; i < spec->region_count; i++) {
        const struct region_spec *region = &builder->scenario->regions[spec->regions[i]];
        struct decoder *decoder = &windows[i].decoder;

        decoder->base = builder->system->zones[spec->regions[i]].base;
        decoder->size_bytes = region->size_bytes;
        if (region->ways == 0)
            continue;

        struct genz_way *ways = ARENA_ARRAY(builder->arena, struct genz_way, region->ways);

        if (ways == NULL)
            return false;
        for (size_t way = 0; way < region->ways; way++)
            ways[way] = way_to(builder, index, region->devices[way], &targets);
        decoder->granule_shift = log2_u64(region->granularity_bytes);
        decoder->ways = (unsigned)region->ways;
        windows[i].ways = ways;
    }
    part->genz_requester =
        flitsim_genz_requester_new(part->genz, &spec->requester, windows, spec->region_count);
    return part->genz_requester != NULL;
}

static bool add_memory(const struct genz_spec *spec, struct component *part)
{
    part->genz_memory = flitsim_genz_memory_new(part->genz, &spec->memory);
    for (size_t i = 0; part->genz_memory != NULL && i < spec->poisoned_count; i++)
        flitsim_genz_memory_spoil(part->genz_memory, spec->poisoned[i], REASON_POISON);
    return part->genz_memory != NULL;
}

/* Adds what a component's kind does beyond the common part. */
static bool add_function(const struct builder *builder, size_t index)
{
    const struct component_spec *spec = &builder->scenario->components[index];
    struct component *part = &builder->system->components[index];

    if (spec->kind == COMPONENT_GENZ_REQUESTER)
        return add_requester(builder, index);
    if (spec->kind == COMPONENT_GENZ_MEMORY)
        return add_memory(&spec->genz, part);
    if (spec->kind != COMPONENT_GENZ_SWITCH)
        return true;
    part->genz_switch = flitsim_genz_switch_new(part->genz, spec->genz.relay_latency_ps);
    return part->genz_switch != NULL;
}

static bool power_on(const struct builder *builder, size_t index)
{
    const struct component_spec *spec = &builder->scenario->components[index];
    struct component *part = &builder->system->components[index];

    for (size_t i = 0; i < spec->flaw_count; i++)
        if (!flitsim_genz_flaw_install(spec->flaws[i], part->genz))
            return false;
    flitsim_genz_power_on(part->genz);
    if (!spec->genz.manages)
        return true;
    part->genz_manager = flitsim_genz_manager_new(part->genz, &spec->genz.manager, builder->plan);
    return part->genz_manager != NULL;
}

static bool for_each_component(const struct builder *builder,
                               bool (*step)(const struct builder *builder, size_t index))
{
    for (size_t i = 0; i < builder->scenario->component_count; i++)
        if (flitsim_is_genz(builder->scenario->components[i].kind) && !step(builder, i))
            return false;
    return true;
}

bool flitsim_system_add_genz(struct system *system, bool bytes)
{
    const struct scenario *scenario = system->scenario;
    struct arena *arena = &system->sim.arena;
    const struct builder builder = {
        .system = system,
        .scenario = scenario,
        .arena = arena,
        .plan = ARENA_NEW(arena, struct genz_plan),
        .wishes = ARENA_ARRAY(arena, struct genz_wishes, scenario->component_count),
    };

    system->genz_fabric = flitsim_genz_fabric(&system->sim, &scenario->genz_conventions, bytes);
    system->genz_links = ARENA_ARRAY(arena, struct genz_link *, scenario->genz_link_count);
    if (builder.plan == NULL || builder.wishes == NULL || system->genz_links == NULL)
        return false;
    *builder.plan = (struct genz_plan){ builder.wishes, scenario->component_count };
    map_regions(&builder);

    bool ok = for_each_component(&builder, add_component);
    for (size_t i = 0; ok && i < scenario->genz_link_count; i++)
        ok = add_link(&builder, i);
    return ok && for_each_component(&builder, add_function) &&
           for_each_component(&builder, power_on);
}

void flitsim_system_clear_genz_stats(struct system *system)
{
    for (size_t i = 0; i < 2 * system->scenario->genz_link_count; i++)
        system->genz_links[i / 2]->ports[i % 2].stats = (struct genz_port_stats){ 0 };
    for (size_t i = 0; i < system->scenario->component_count; i++) {
        struct component *part = &system->components[i];

        if (part->genz != NULL) {
            part->genz->stats = (struct genz_component_stats){ 0 };
            part->genz->requests.stats = (struct genz_request_stats){ 0 };
        }
        if (part->genz_memory != NULL)
            part->genz_memory->stats = (struct genz_memory_stats){ 0 };
        if (part->genz_switch != NULL) {
            part->genz_switch->relayed = 0;
            part->genz_switch->relayed_to_subnets = 0;
        }
    }
}

struct memory *flitsim_system_genz_gate(const struct system *system,
                                        const struct workload_spec *spec)
{
    struct genz_requester *requester = system->components[spec->agent].genz_requester;
    size_t slot =
        flitsim_vendor_slot(&system->scenario->components[spec->agent].genz, spec->vendor_class);

    return slot != NO_INDEX ? &requester->vendor[slot].memory : &requester->core64.memory;
}
