/* Reads the interleave sets, and makes a region of all other memory that an agent can address. */
#include "scenario/loader.h"

/* CXL.mem carries address bits 51:6. */
#define ADDRESS_SPACE_BYTES (UINT64_C(1) << 52)

/* Gen-Z carries 64, of which the simulator keeps a few spare. */
#define GENZ_ADDRESS_SPACE_BYTES (UINT64_C(1) << 60)

static uint64_t capacity_of(const struct component_spec *spec)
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

static bool is_plugged_in(const struct component_spec *device)
{
    return device->link != NO_INDEX || device->genz.link_count > 0;
}

/* A power of two, or three times one. */
static bool is_interleave(size_t ways)
{
    return ways <= MOST_DECODER_WAYS && is_power_of_two(ways % 3 == 0 ? ways / 3 : ways);
}

static enum flitsim_status add_way(struct loader *loader, struct region_spec *region, size_t index,
                                   struct location at)
{
    const struct scenario *scenario = loader->scenario;
    const struct component_spec *device = &scenario->components[index];
    struct part *part = flitsim_part(loader, device->entry.name);

    if (!is_plugged_in(device))
        return REFUSE(loader, at, "'%s' is not plugged in; add a link to it", part->name);
    if (part->region != NO_INDEX)
        return REFUSE(loader, at, "'%s' is in the region '%s' already; list each device once",
                      part->name, scenario->regions[part->region].entry.name);

    size_t host = flitsim_is_genz(device->kind) ? NO_INDEX : scenario->links[device->link].host;
    if (region->ways != 0 && (host == NO_INDEX) != (region->host == NO_INDEX))
        return REFUSE(loader, at,
                      "'%s' and the devices before it are not all of CXL or all of Gen-Z; "
                      "make a region for each fabric",
                      part->name);
    if (region->ways != 0 && host != region->host)
        return REFUSE(loader, at,
                      "'%s' is plugged into '%s', and the devices before it into '%s'; "
                      "make a region for each host",
                      part->name, scenario->components[host].entry.name,
                      scenario->components[region->host].entry.name);
    region->host = host;
    region->devices[region->ways++] = index;
    part->region = (size_t)(region - scenario->regions);
    return FLITSIM_OK;
}

static enum flitsim_status read_devices(struct loader *loader, const struct key *key,
                                        const struct node *value, void *field)
{
    size_t ways = 0;

    TRY(flitsim_want_list(loader, key->name, value));
    for (size_t i = 0; i < flitsim_tree_length(value); i++) {
        const struct node *name = flitsim_tree_at(value, i);
        struct part *part = NULL;

        TRY(flitsim_find_part(loader, name->text, name->at, &part));
        TRY(flitsim_want_kinds(loader, part, KIND(COMPONENT_TYPE3) | KIND(COMPONENT_GENZ_MEMORY),
                               "a type3 device or a genz-memory as a region's device", name->at));
        ways += part->count;
        for (size_t k = 0; ways <= MOST_DECODER_WAYS && k < part->count; k++)
            TRY(add_way(loader, field, part->component + k, name->at));
    }
    if (!is_interleave(ways))
        return REFUSE(loader, value->at,
                      "a region cannot have %zu devices; use 1, 2, 3, 4, 6, 8, 12 or 16", ways);
    return FLITSIM_OK;
}

static enum flitsim_status check_decoders(struct loader *loader, const struct region_spec *region)
{
    for (size_t i = 0; region->ways > 1 && i < region->ways; i++) {
        const struct component_spec *device = &loader->scenario->components[region->devices[i]];

        if (device->kind == COMPONENT_TYPE3 && device->abilities.version == CXL_1_1)
            return REFUSE(loader, region->entry.at,
                          "'%s' is a CXL 1.1 device, which has no HDM decoder to interleave with; "
                          "give it version 2.0, or leave it out of '%s'",
                          device->entry.name, region->entry.name);
    }
    return FLITSIM_OK;
}

/* Reads the member's keys into the next region, and sizes it. */
static enum flitsim_status add_set(struct loader *loader, struct member *member)
{
    struct scenario *scenario = loader->scenario;
    struct region_spec *region = &scenario->regions[scenario->region_count];
    uint64_t smallest_bytes = UINT64_MAX;

    region->entry = member->entry;
    TRY(flitsim_read_member(loader, &flitsim_region_keys, member, region));
    TRY(check_decoders(loader, region));
    for (size_t i = 0; i < region->ways; i++)
        smallest_bytes =
            min_u64(smallest_bytes, capacity_of(&scenario->components[region->devices[i]]));

    region->size_bytes = region->ways * (smallest_bytes & -region->granularity_bytes);
    if (region->size_bytes == 0)
        return REFUSE(loader, flitsim_locate_key(member->body, "granularity"),
                      "a device of '%s' is smaller than one granule; use at most %s",
                      region->entry.name,
                      flitsim_quantity_format(QUANTITY_SIZE, smallest_bytes).text);
    scenario->region_count++;
    return FLITSIM_OK;
}

/* A device in no set is a set of one, with its name. */
static enum flitsim_status add_lone_device(struct loader *loader, size_t index)
{
    struct scenario *scenario = loader->scenario;
    const struct component_spec *device = &scenario->components[index];
    struct region_spec *region = &scenario->regions[scenario->region_count++];
    const struct node defaults = { .kind = NODE_MAP, .at = device->entry.at };

    region->entry = device->entry;
    region->size_bytes = capacity_of(device);
    TRY(add_way(loader, region, index, device->entry.at));
    return flitsim_read_key(loader, &flitsim_region_keys, "granularity", &defaults,
                            &region->granularity_bytes);
}

static void add_own_memory(struct loader *loader, size_t host)
{
    struct scenario *scenario = loader->scenario;
    const struct component_spec *component = &scenario->components[host];

    flitsim_part(loader, component->entry.name)->region = scenario->region_count;
    scenario->regions[scenario->region_count++] = (struct region_spec){
        .entry = component->entry, .host = host, .size_bytes = capacity_of(component)
    };
}

static enum flitsim_status check_address_spaces(struct loader *loader)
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
    scenario->regions =
        ARENA_ARRAY(loader->arena, struct region_spec, scenario->component_count + sets.count);
    TRY(GOT(loader, scenario->regions != NULL));

    for (size_t i = 0; i < scenario->component_count; i++)
        if (scenario->components[i].kind == COMPONENT_HOST ||
            scenario->components[i].kind == COMPONENT_GENZ_REQUESTER)
            add_own_memory(loader, i);
    for (struct member *set = sets.list; set != sets.list + sets.count; set++) {
        struct part part = { .name = set->entry.name,
                             .component = NO_INDEX,
                             .region = scenario->region_count };

        TRY(flitsim_add_part(loader, part, set->entry.at));
        TRY(add_set(loader, set));
    }
    for (size_t i = 0; i < scenario->component_count; i++) {
        const struct component_spec *device = &scenario->components[i];

        if (is_plugged_in(device) && capacity_of(device) != 0 &&
            flitsim_part(loader, device->entry.name)->region == NO_INDEX)
            TRY(add_lone_device(loader, i));
    }
    return check_address_spaces(loader);
}

const struct key_type flitsim_regions_type = { .name = "entries", .read = read_regions };
const struct key_type flitsim_devices_type = { .name = "list of names", .read = read_devices };
