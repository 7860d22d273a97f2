/* What the registers hold at power-on. */
#include "genz/component/control_map.h"

/* The Deadlines are those that the zephyr fabric manager writes. */
#define RESET_TICK_NS 1024U
#define RESET_REQUEST_TICKS 586U
#define RESET_RESPONSE_TICKS 587U
#define RESET_RESPONDER_TICKS 976U
#define TIMER_UNIT_US 3U /* as a power of ten of nanoseconds */
#define POINTER_BITS 32U

static void clear_all(struct genz_component *component)
{
    for (size_t kind = 0; kind < REGION_COUNT; kind++) {
        const struct control_region *region = &component->control.map->regions[kind];

        for (size_t i = 0; i < region->count; i++) {
            void *item = flitsim_genz_region_item(region, i);
            struct genz_route_table *table = item;

            if (kind < REGION_SSDT)
                memset(item, 0, region->item_bytes);
            else if (table->entries != NULL)
                memset(table->entries, 0, table->rows * component->config->routes * ROUTE_BYTES);
        }
    }
}

/* Zero if there is no such item. */
static uint64_t pointer_to(const struct genz_component *component, enum region_kind kind,
                           size_t index)
{
    const struct control_region *region = &component->control.map->regions[kind];

    return index < region->count ? (region->start + index * region->item_bytes) / CONTROL_UNIT_BYTES
                                 : 0;
}

/* A value that is too large for its field becomes the largest that is not. */
static void set_at_most(uint64_t *words, unsigned field, uint64_t value)
{
    flitsim_bits_set(words, field, min_u64(value, flitsim_ones(FIELD_WIDTH(field))));
}

static void set_rows(uint64_t *words, unsigned field, uint64_t rows)
{
    flitsim_bits_set(words, field, rows & flitsim_ones(FIELD_WIDTH(field)));
}

static void set_uuid(uint64_t *words, size_t offset, struct uuid uuid)
{
    words[offset / 8] = flitsim_load_le64(uuid.bytes);
    words[offset / 8 + 1] = flitsim_load_le64(uuid.bytes + 8);
}

/* Gives each structure its header, and those without a pointer of their own a general one. */
static void head_structures(struct genz_component *component)
{
    static const struct {
        enum region_kind kind;
        enum structure_type type;
        bool general;
    } structures[] = {
        { REGION_CORE, TYPE_CORE, false },
        { REGION_OPCODES, TYPE_OPCODE_SET, false },
        { REGION_INTERFACES, TYPE_INTERFACE, false },
        { REGION_DESTINATIONS, TYPE_DESTINATIONS, false },
        { REGION_EVENT, TYPE_EVENT, false },
        { REGION_SWITCH, TYPE_SWITCH, true },
        { REGION_MECHANICAL, TYPE_MECHANICAL, true },
        { REGION_MEDIA, TYPE_MEDIA, true },
        { REGION_SERVICES, TYPE_SERVICES, true },
        { REGION_TARGET_HEAD, TYPE_VENDOR, true },
    };
    unsigned pointer = FIELD(8 * CORE_POINTERS, POINTER_BITS);

    for (size_t s = 0; s < COUNT_OF(structures); s++) {
        enum region_kind kind = structures[s].kind;
        const struct control_region *region = &component->control.map->regions[kind];
        uint64_t size_bytes = region->item_bytes;

        if (kind == REGION_TARGET_HEAD)
            size_bytes += component->config->target_count * LIST_ROW_BYTES;
        for (size_t i = 0; i < region->count; i++) {
            uint64_t *words = flitsim_genz_region_item(region, i);

            flitsim_bits_set(words, HEADER_TYPE, structures[s].type);
            set_at_most(words, HEADER_VERSION, component->fabric->conventions->structure_version);
            set_at_most(words, HEADER_SIZE, size_bytes / CONTROL_UNIT_BYTES);
        }
        if (structures[s].general && region->count != 0) {
            flitsim_bits_set(component->control.core, pointer, pointer_to(component, kind, 0));
            pointer = flitsim_genz_nth_field(pointer, POINTER_BITS, 1);
        }
    }
}

static void describe_core(struct genz_component *component)
{
    const struct genz_component_config *config = component->config;
    uint64_t *core = component->control.core;

    flitsim_bits_set(core, CORE_C_STATE, C_CFG);
    flitsim_bits_set(core, CORE_BASE_CLASS, config->class);
    flitsim_bits_set(core, CORE_MAX_INTERFACE, config->interface_count);
    flitsim_bits_set(core, CORE_REQUESTER_REQUESTS, config->tags);
    flitsim_bits_set(core, CORE_MAX_DATA, config->data_bytes);
    flitsim_bits_set(core, CORE_MAX_CTL, component->control.map->size_bytes);
    flitsim_bits_set(core, CORE_HAS_IN_BAND, config->in_band);
    flitsim_bits_set(core, CORE_HAS_MULTI_SUBNET, config->multi_subnet);
    flitsim_bits_set(core, CORE_HAS_FPS, config->screens);
    flitsim_bits_set(core, CORE_EXTRA_CIDS, config->cid_count - 1);
    flitsim_bits_set(core, CORE_SERIAL, config->serial);

    flitsim_bits_set(core, CORE_OPCODE_SET_POINTER, pointer_to(component, REGION_OPCODES, 0));
    flitsim_bits_set(core, CORE_DESTINATION_POINTER, pointer_to(component, REGION_DESTINATIONS, 0));
    flitsim_bits_set(core, CORE_INTERFACE_POINTER, pointer_to(component, REGION_INTERFACES, 0));
    flitsim_bits_set(core, CORE_EVENT_POINTER, pointer_to(component, REGION_EVENT, 0));

    set_uuid(core, CORE_Z_UUID,
             flitsim_uuid_is_nil(config->z_uuid) ? flitsim_genz_z_uuid : config->z_uuid);
    set_uuid(core, CORE_C_UUID, config->type_uuid);
    set_uuid(core, CORE_FRU_UUID, config->fru_uuid);
}

static void reset_timers(struct genz_component *component)
{
    const struct genz_component_config *config = component->config;
    uint64_t *core = component->control.core;

    flitsim_bits_set(core, CORE_TIMER_UNIT, TIMER_UNIT_US);
    set_at_most(core, CORE_UERT, config->uert_ps / MS);
    set_at_most(core, CORE_LLMUTO, config->timeout_ps / US);
    set_at_most(core, CORE_NLMUTO, config->slow_timeout_ps / US);
    set_at_most(core, CORE_CONTROL_TO, config->control_timeout_ps / US);
    set_at_most(core, CORE_CONTROL_DR_TO, config->control_timeout_ps / US);
    set_at_most(core, CORE_FPST, config->screen_timeout_ps / US);

    flitsim_bits_set(core, CORE_DEADLINE_TICK, RESET_TICK_NS);
    flitsim_bits_set(core, CORE_REQUEST_DEADLINE, RESET_REQUEST_TICKS);
    flitsim_bits_set(core, CORE_RESPONSE_DEADLINE, RESET_RESPONSE_TICKS);
    flitsim_bits_set(core, CORE_RESPONDER_DEADLINE, RESET_RESPONDER_TICKS);
}

static void describe_classes(struct genz_component *component)
{
    const struct genz_component_config *config = component->config;
    uint64_t *opcodes = component->control.opcodes;
    uint64_t *table = component->control.map->uuid_table;
    uint64_t supported = !flitsim_uuid_is_nil(config->p2p_vendor_class);

    set_uuid(table, UUID_TABLE_P2P_VENDOR, config->p2p_vendor_class);
    for (size_t slot = 0; slot < GENZ_VENDOR_CLASSES; slot++) {
        set_uuid(table, UUID_TABLE_VENDOR_CLASSES + slot * UUID_BYTES,
                 config->vendor_classes[slot]);
        if (!flitsim_uuid_is_nil(config->vendor_classes[slot]))
            supported |= UINT64_C(2) << slot;
    }
    flitsim_bits_set(opcodes, OPCODES_VENDOR_CLASSES, supported);
    flitsim_bits_set(opcodes, OPCODES_UUID_POINTER, pointer_to(component, REGION_UUID_TABLE, 0));
}

static void describe_tables(struct genz_component *component)
{
    struct genz_control *control = &component->control;
    uint64_t *words = control->destinations;

    set_rows(words, DESTINATIONS_SSDT_ROWS, control->ssdt.rows);
    set_rows(words, DESTINATIONS_MSDT_ROWS, control->msdt.rows);
    flitsim_bits_set(words, DESTINATIONS_ROUTES, component->config->routes);
    flitsim_bits_set(words, DESTINATIONS_SSDT_POINTER, pointer_to(component, REGION_SSDT, 0));
    flitsim_bits_set(words, DESTINATIONS_MSDT_POINTER, pointer_to(component, REGION_MSDT, 0));
    if (component->config->class != GENZ_CLASS_SWITCH)
        return;
    set_rows(control->relay, SWITCH_LPRT_ROWS, control->ssdt.rows);
    set_rows(control->relay, SWITCH_MPRT_ROWS, control->msdt.rows);
    flitsim_bits_set(control->relay, SWITCH_ROUTES, component->config->routes);
}

static void fill_list(uint64_t *list, const struct uuid *uuids, size_t count)
{
    flitsim_bits_set(list, LIST_COUNT, count);
    for (size_t i = 0; i < count; i++)
        set_uuid(list, LIST_ROWS + i * LIST_ROW_BYTES, uuids[i]);
}

static void fill_lists(struct genz_component *component)
{
    const struct genz_component_config *config = component->config;
    struct genz_control *control = &component->control;

    fill_list(control->map->media, &config->media_uuid, 1);
    fill_list(control->map->services, config->services, config->service_count);
    set_at_most(control->map->target_head, LIST_COUNT, config->target_count);
    if (config->target_count != 0)
        set_uuid(control->map->target_head, VENDOR_UUID, flitsim_genz_targets_uuid());
    for (size_t i = 0; i < config->target_count; i++)
        flitsim_bits_set(control->targets[i].words, TARGET_SERIAL, config->targets[i]);
}

static void reset_interface(struct genz_component *component, size_t index)
{
    static const enum opclass_select selects[] = {
        [GENZ_EXPLICIT] = SELECT_EXPLICIT,
        [GENZ_P2P_CORE] = SELECT_P2P,
        [GENZ_P2P_COHERENCY] = SELECT_P2P,
        [GENZ_P2P_VENDOR] = SELECT_P2P_VENDOR,
    };
    struct genz_interface *interface = &component->interfaces[index];
    uint64_t *words = interface->registers.words;

    flitsim_bits_set(words, IFACE_ID, index);
    if (interface->port != NULL) {
        flitsim_bits_set(words, IFACE_HIGHEST_VC, interface->port->link->config.vcs - 1);
        flitsim_bits_set(words, IFACE_OPCLASS_SELECT,
                         selects[flitsim_genz_opclasses_of(interface)]);
    }
    flitsim_bits_set(words, IFACE_AKEY_MASK, component->config->akey_mask);
    flitsim_bits_set(words, IFACE_CHECK_AKEY, component->config->akey_mask != UINT64_MAX);

    flitsim_bits_set(words, IFACE_NEXT_POINTER,
                     pointer_to(component, REGION_INTERFACES, index + 1));
    flitsim_bits_set(words, IFACE_MECHANICAL_POINTER, pointer_to(component, REGION_MECHANICAL, 0));
    flitsim_bits_set(words, IFACE_LPRT_POINTER, pointer_to(component, REGION_LPRTS, index));
    flitsim_bits_set(words, IFACE_MPRT_POINTER, pointer_to(component, REGION_MPRTS, index));
    flitsim_genz_settle_interface(interface);
}

/* No manager of a fabric will ever configure such a component. */
static bool has_only_p2p_links(const struct genz_component *component)
{
    bool linked = false;

    for (size_t i = 0; i < component->config->interface_count; i++) {
        const struct genz_interface *interface = &component->interfaces[i];

        if (interface->port != NULL && flitsim_genz_opclasses_of(interface) == GENZ_EXPLICIT)
            return false;
        linked |= interface->port != NULL;
    }
    return linked;
}

void flitsim_genz_control_reset(struct genz_component *component)
{
    clear_all(component);
    head_structures(component);
    describe_core(component);
    reset_timers(component);
    describe_classes(component);
    describe_tables(component);
    fill_lists(component);
    for (size_t i = 0; i < component->config->interface_count; i++)
        reset_interface(component, i);

    if (has_only_p2p_links(component)) {
        flitsim_bits_set(component->control.core, CORE_ENABLE, 1);
        flitsim_genz_report_everything(component);
    }
    flitsim_genz_control_take_effect(component, REGION_CORE, 0);
}
