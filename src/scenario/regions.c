/* Reads the interleave sets, and makes a region of all other memory that an agent can address. */
#include "scenario/topology.h"

/* CXL.mem carries address bits 51:6. */
#define ADDRESS_SPACE_BYTES (UINT64_C(1) << 52)

/* Gen-Z carries 64, of which the simulator keeps a few spare. */
#define GENZ_ADDRESS_SPACE_BYTES (UINT64_C(1) << 60)

uint64_t flitsim_capacity_of(const struct component_spec *spec)
{
    switch (spec->kind) {
    case COMPONENT_HOST:
        return spec->host.capacity_bytes;
    case COMPONENT_TYPE2:
        return spec->accelerator.capacity_bytes;
    case COMPONENT_TYPE3:
        return spec->type3.capacity_bytes;
    case COMPONENT_GENZ_REQUESTER:
        return spec->genz.requester.capacity_bytes;
    case COMPONENT_GENZ_MEMORY:
        return spec->genz.memory.capacity_bytes;
    default:
        return 0;
    }
}

#define MEMORYLESS_KINDS                                                     \
    (KIND(COMPONENT_TYPE1) | KIND(COMPONENT_PCIE) | KIND(COMPONENT_SWITCH) | \
     KIND(COMPONENT_GENZ_SWITCH) | KIND(COMPONENT_GENZ_MANAGER))

#define LEAST_GRANULE_BYTES 256U

static bool is_plugged_in(const struct component_spec *device)
{
    return device->link != NO_INDEX || device->genz.link_count > 0;
}

/* A power of two, or three times one. */
static bool is_interleave(size_t ways)
{
    return ways <= MOST_DECODER_WAYS && is_power_of_two(ways % 3 == 0 ? ways / 3 : ways);
}

enum flitsim_status flitsim_add_region(struct loader *loader, const struct region_spec *region,
                                       size_t *out)
{
    struct scenario *scenario = loader->scenario;

    scenario->regions = flitsim_arena_grow(loader->arena, scenario->regions, scenario->region_count,
                                           sizeof(*region));
    TRY(GOT(loader, scenario->regions != NULL));
    *out = scenario->region_count++;
    scenario->regions[*out] = *region;
    scenario->regions[*out].next = NO_INDEX;
    return FLITSIM_OK;
}

/* Interleave sets */

static enum flitsim_status add_way(struct loader *loader, struct region_spec *set, size_t index,
                                   struct location at)
{
    const struct scenario *scenario = loader->scenario;
    const struct component_spec *device = &scenario->components[index];
    const struct component_spec *first =
        &scenario->components[set->ways > 0 ? set->devices[0] : index];
    struct part *part = flitsim_part(loader, device->entry.name);

    if (!is_plugged_in(device))
        return REFUSE(loader, at, "'%s' is not plugged in; add a link to it", part->name);
    if (part->set != NULL)
        return REFUSE(loader, at, "'%s' is in the region '%s' already; list each device once",
                      part->name, part->set->entry.name);
    if (flitsim_is_genz(device->kind) != flitsim_is_genz(first->kind))
        return REFUSE(loader, at,
                      "'%s' and the devices before it are not all of CXL or all of Gen-Z; "
                      "make a region for each fabric",
                      part->name);
    if (!flitsim_is_genz(device->kind))
        TRY(flitsim_want_single_device(loader, index, at));
    if (device->slot != NO_INDEX && set->host != NO_INDEX &&
        flitsim_host_of(scenario, index) != set->host)
        return REFUSE(loader, at,
                      "'%s' is plugged into '%s', and the devices before it into '%s'; "
                      "make a region for each host",
                      part->name, scenario->components[flitsim_host_of(scenario, index)].entry.name,
                      scenario->components[set->host].entry.name);
    if (device->slot != NO_INDEX)
        set->host = flitsim_host_of(scenario, index);
    set->devices[set->ways++] = index;
    part->set = set;
    return FLITSIM_OK;
}

static enum flitsim_status read_devices(struct loader *loader, const struct key *key,
                                        const struct node *value, void *field)
{
    struct component_list devices = { 0 };

    TRY(flitsim_list_components(loader, key, value,
                                KIND(COMPONENT_TYPE3) | KIND(COMPONENT_GENZ_MEMORY),
                                "a type3 device or a genz-memory as a region's device", &devices));
    if (!is_interleave(devices.count))
        return REFUSE(loader, value->at,
                      "a region cannot have %zu devices; use 1, 2, 3, 4, 6, 8, 12 or 16",
                      devices.count);
    for (size_t i = 0; i < devices.count; i++)
        TRY(add_way(loader, field, devices.list[i], devices.places[i]));
    return FLITSIM_OK;
}

enum flitsim_status flitsim_size_set(struct loader *loader, struct region_spec *set,
                                     struct location at)
{
    uint64_t smallest_bytes = UINT64_MAX;

    for (size_t i = 0; i < set->ways; i++) {
        const struct component_spec *device = &loader->scenario->components[set->devices[i]];

        if (set->ways > 1 && device->kind == COMPONENT_TYPE3 &&
            device->abilities.version == CXL_1_1)
            return REFUSE(loader, set->entry.at,
                          "'%s' is a CXL 1.1 device, which has no HDM decoder to interleave with; "
                          "give it version 2.0, or leave it out of '%s'",
                          device->entry.name, set->entry.name);
        smallest_bytes = min_u64(smallest_bytes, flitsim_capacity_of(device));
    }
    set->size_bytes = set->ways * (smallest_bytes & -set->granularity_bytes);
    if (set->size_bytes == 0)
        return REFUSE(loader, at, "a device of '%s' is smaller than one granule; use at most %s",
                      set->entry.name, flitsim_quantity_format(QUANTITY_SIZE, smallest_bytes).text);
    return FLITSIM_OK;
}

struct region_spec flitsim_lone_set(const struct scenario *scenario, size_t device)
{
    return (struct region_spec){ .entry = scenario->components[device].entry,
                                 .host = NO_INDEX,
                                 .devices = { device },
                                 .ways = 1,
                                 .granularity_bytes = LEAST_GRANULE_BYTES,
                                 .size_bytes = flitsim_capacity_of(&scenario->components[device]) };
}

/* A set that is all behind switches waits for a host that uses it. */
static enum flitsim_status add_set(struct loader *loader, struct member *member)
{
    const struct scenario *scenario = loader->scenario;
    struct region_spec *set = ARENA_NEW(loader->arena, struct region_spec);
    struct part part = {
        .name = member->entry.name, .component = NO_INDEX, .region = NO_INDEX, .set = set
    };
    size_t region = NO_INDEX;

    TRY(GOT(loader, set != NULL));
    TRY(flitsim_add_part(loader, part, member->entry.at));
    *set = (struct region_spec){ .entry = member->entry, .host = NO_INDEX };
    TRY(flitsim_read_member(loader, &flitsim_region_keys, member, set));
    TRY(flitsim_size_set(loader, set, flitsim_locate_key(member->body, "granularity")));
    if (flitsim_is_genz(scenario->components[set->devices[0]].kind))
        return flitsim_add_region(loader, set, &flitsim_part(loader, part.name)->region);
    return set->host != NO_INDEX
               ? flitsim_place_region(loader, set, set->host, set->entry.at, &region)
               : FLITSIM_OK;
}

/* All other memory */

static enum flitsim_status add_own_memory(struct loader *loader, size_t host)
{
    const struct component_spec *spec = &loader->scenario->components[host];
    struct region_spec region = { .entry = spec->entry,
                                  .host = host,
                                  .size_bytes = flitsim_capacity_of(spec) };

    return flitsim_add_region(loader, &region, &flitsim_part(loader, spec->entry.name)->region);
}

static enum flitsim_status add_lone_device(struct loader *loader, size_t index)
{
    const struct component_spec *device = &loader->scenario->components[index];
    struct part *part = flitsim_part(loader, device->entry.name);
    struct region_spec set = flitsim_lone_set(loader->scenario, index);
    size_t slot = NO_INDEX;

    if (!is_plugged_in(device) || set.size_bytes == 0 || part->set != NULL ||
        part->region != NO_INDEX)
        return FLITSIM_OK;
    if (flitsim_is_genz(device->kind))
        return flitsim_add_region(loader, &set, &part->region);
    return device->slot != NO_INDEX
               ? flitsim_slot_for(loader, index, ANY_HOST, device->entry.at, &slot)
               : FLITSIM_OK;
}

enum flitsim_status flitsim_check_address_spaces(struct loader *loader)
{
    const struct scenario *scenario = loader->scenario;
    uint64_t *mapped_bytes = ARENA_ARRAY(loader->arena, uint64_t, scenario->component_count);
    uint64_t genz_bytes = 0;

    TRY(GOT(loader, mapped_bytes != NULL));
    for (size_t i = 0; i < scenario->region_count; i++) {
        const struct region_spec *region = &scenario->regions[i];
        uint64_t span_bytes = round_up(region->size_bytes, DECODER_ALIGNMENT_BYTES);

        if (flitsim_is_genz_region(scenario, region)) {
            genz_bytes += span_bytes;
            if (genz_bytes > GENZ_ADDRESS_SPACE_BYTES)
                return REFUSE(
                    loader, region->entry.at,
                    "with '%s', there is over %s of Gen-Z memory; lower a capacity",
                    region->entry.name,
                    flitsim_quantity_format(QUANTITY_SIZE, GENZ_ADDRESS_SPACE_BYTES).text);
            continue;
        }

        size_t domain = scenario->components[region->host].domain;

        mapped_bytes[domain] += span_bytes;
        if (mapped_bytes[domain] > ADDRESS_SPACE_BYTES)
            return REFUSE(loader, region->entry.at,
                          "with '%s', the host '%s' maps more than the 4PiB that 52 address bits "
                          "reach; lower a capacity",
                          region->entry.name, scenario->components[domain].entry.name);
    }
    return FLITSIM_OK;
}

static enum flitsim_status read_regions(struct loader *loader, const struct key *key,
                                        const struct node *value, void *field)
{
    struct scenario *scenario = field;
    struct members sets;

    TRY(flitsim_expand(loader, key, value, &sets));
    for (size_t i = 0; i < scenario->component_count; i++)
        if (scenario->components[i].kind == COMPONENT_HOST ||
            scenario->components[i].kind == COMPONENT_GENZ_REQUESTER)
            TRY(add_own_memory(loader, i));
    for (size_t i = 0; i < sets.count; i++)
        TRY(add_set(loader, &sets.list[i]));
    for (size_t i = 0; i < scenario->component_count; i++)
        TRY(add_lone_device(loader, i));
    return flitsim_check_address_spaces(loader);
}

const struct key_type flitsim_regions_type = { .name = "entries", .read = read_regions };
const struct key_type flitsim_devices_type = { .name = "list of names", .read = read_devices };

/* Names of memory */

/* A device on a host's own link is in that host's region, whoever asks. */
static enum flitsim_status find_region(struct loader *loader, const struct part *part, size_t host,
                                       struct location at, size_t *out)
{
    const struct scenario *scenario = loader->scenario;
    size_t device = part->component != NO_INDEX ? part->component : part->set->devices[0];
    bool is_fixed = scenario->components[device].kind != COMPONENT_TYPE3 ||
                    !flitsim_is_behind_a_switch(scenario, device) ||
                    (part->set != NULL && part->set->host != NO_INDEX);
    size_t slot = NO_INDEX;

    TRY(flitsim_want_single_device(loader, device, at));
    TRY(flitsim_slot_for(loader, device, is_fixed ? ANY_HOST : host, at, &slot));
    *out = scenario->slots[slot].region;

    const struct region_spec *region = &scenario->regions[*out];

    if (part->component != NO_INDEX && region->ways > 1)
        return REFUSE(loader, at, "'%s' is interleaved in the pool '%s'; name that instead",
                      part->name, region->entry.name);
    return FLITSIM_OK;
}

static enum flitsim_status want_own_memory(struct loader *loader, const struct part *part,
                                           size_t host, struct location at)
{
    const struct scenario *scenario = loader->scenario;
    const struct component_spec *spec = &scenario->components[part->component];

    TRY(flitsim_want_kinds(loader, part, ~MEMORYLESS_KINDS, "a part that has memory", at));
    if (part->set != NULL)
        return REFUSE(loader, at, "'%s' is interleaved in the region '%s'; name that instead",
                      part->name, part->set->entry.name);
    if (part->region == NO_INDEX && !is_plugged_in(spec) && spec->whole == NO_INDEX)
        return REFUSE(loader, at, "'%s' is not plugged in; add a link with ends: [%s, %s]",
                      part->name, host != ANY_HOST ? scenario->components[host].entry.name : "HOST",
                      part->name);
    return FLITSIM_OK;
}

enum flitsim_status flitsim_region_for(struct loader *loader, const struct part *part, size_t host,
                                       struct location at, size_t *out)
{
    const struct scenario *scenario = loader->scenario;

    if (part->component != NO_INDEX)
        TRY(want_own_memory(loader, part, host, at));
    *out = part->region;
    if (part->region == NO_INDEX)
        TRY(part->is_pool ? flitsim_share_of(loader, part, host, at, out)
                          : find_region(loader, part, host, at, out));

    const struct region_spec *region = &scenario->regions[*out];

    for (size_t i = 0; i < region->ways && !flitsim_is_genz_region(scenario, region); i++)
        TRY(flitsim_want_protocol(loader, region->slots[i], PROTOCOL_MEM, "the memory of", at));
    return FLITSIM_OK;
}
