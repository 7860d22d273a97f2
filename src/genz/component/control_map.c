/* Lays a component's control space out. */
#include "genz/component/control_map.h"

static struct control_region one_if(bool present, void *item, uint64_t size_bytes)
{
    return (struct control_region){ .count = present,
                                    .item_bytes =
                                        (uint32_t)round_up(size_bytes, CONTROL_UNIT_BYTES),
                                    .first = item };
}

static struct control_region repeat(struct control_region region, uint64_t count,
                                    uint32_t stride_bytes)
{
    region.count *= (uint32_t)count;
    region.stride_bytes = stride_bytes;
    return region;
}

static struct control_region per_interface(const struct genz_component *component,
                                           struct control_region region)
{
    return repeat(region, component->config->interface_count, sizeof(struct genz_interface));
}

static struct control_region table_of(const struct genz_component *component,
                                      struct genz_route_table *table)
{
    return one_if(table->rows != 0, table, table->rows * component->config->routes * ROUTE_BYTES);
}

static void list_structures(struct genz_component *component)
{
    const struct genz_component_config *config = component->config;
    struct genz_control *control = &component->control;
    struct genz_control_map *map = control->map;
    struct control_region *regions = map->regions;

    regions[REGION_CORE] = one_if(true, control->core, CORE_BYTES);
    regions[REGION_OPCODES] = one_if(true, control->opcodes, OPCODES_BYTES);
    regions[REGION_UUID_TABLE] = one_if(true, map->uuid_table, UUID_TABLE_BYTES);
    regions[REGION_INTERFACES] =
        per_interface(component, one_if(true, component->interfaces->registers.words, IFACE_BYTES));
    regions[REGION_DESTINATIONS] = one_if(true, control->destinations, DESTINATIONS_BYTES);
    regions[REGION_SWITCH] =
        one_if(config->class == GENZ_CLASS_SWITCH, control->relay, SWITCH_BYTES);
    regions[REGION_EVENT] = one_if(config->has_event_structure, control->event, EVENT_BYTES);
    regions[REGION_MECHANICAL] =
        one_if(config->has_mechanical_structure, control->mechanical, MECHANICAL_BYTES);
    regions[REGION_MEDIA] =
        one_if(!flitsim_uuid_is_nil(config->media_uuid), map->media, sizeof(map->media));
    regions[REGION_SERVICES] = one_if(config->service_count != 0, map->services,
                                      LIST_ROWS + config->service_count * LIST_ROW_BYTES);
    regions[REGION_TARGET_HEAD] = one_if(config->target_count != 0, map->target_head, TARGET_ROWS);
    regions[REGION_TARGET_ROWS] = repeat(one_if(true, control->targets, LIST_ROW_BYTES),
                                         config->target_count, sizeof(struct genz_target));
}

static void list_tables(struct genz_component *component)
{
    const struct genz_component_config *config = component->config;
    struct genz_control *control = &component->control;
    struct control_region *regions = control->map->regions;
    struct genz_interface_registers *first = &component->interfaces->registers;

    control->ssdt.rows = GENZ_CIDS;
    control->msdt.rows = config->multi_subnet ? (uint32_t)config->subnet_rows : 0;
    for (size_t i = 0; config->class == GENZ_CLASS_SWITCH && i < config->interface_count; i++) {
        component->interfaces[i].registers.lprt.rows = control->ssdt.rows;
        component->interfaces[i].registers.mprt.rows = control->msdt.rows;
    }

    regions[REGION_SSDT] = table_of(component, &control->ssdt);
    regions[REGION_MSDT] = table_of(component, &control->msdt);
    regions[REGION_LPRTS] = per_interface(component, table_of(component, &first->lprt));
    regions[REGION_MPRTS] = per_interface(component, table_of(component, &first->mprt));
}

bool flitsim_genz_control_init(struct genz_component *component)
{
    struct genz_control *control = &component->control;
    struct arena *arena = &component->sim->arena;
    size_t target_count = component->config->target_count;

    assert(component->config->interface_count != 0);
    control->map = ARENA_NEW(arena, struct genz_control_map);
    if (target_count != 0)
        control->targets = ARENA_ARRAY(arena, struct genz_target, target_count);
    if (control->map == NULL || (target_count != 0 && control->targets == NULL))
        return false;

    list_structures(component);
    list_tables(component);
    for (size_t kind = 0; kind < REGION_COUNT; kind++) {
        struct control_region *region = &control->map->regions[kind];

        region->start = control->map->size_bytes;
        control->map->size_bytes += region->count * region->item_bytes;
    }
    return true;
}
