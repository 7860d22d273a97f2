#include "genz/rig.h"

#include <stdlib.h>

#define UNREACHED UINT16_MAX

static void *allocate(struct genz_rig *rig, size_t count, size_t size_bytes)
{
    void *block = flitsim_arena_alloc(&rig->sim.arena, count, size_bytes);

    assert_non_null(block);
    return block;
}

struct genz_rig *rig_new(void)
{
    struct genz_rig *rig = calloc(1, sizeof(*rig));

    assert_non_null(rig);
    rig->sim.seed = 1;
    rig->conventions = (struct genz_conventions){
        .rnr_intervals_ps = { 0, 10 * NS, 100 * NS, 500 * NS, US, 5 * US, 10 * US, 100 * US },
        .fps_codes = { 0, 1, 2 },
        .validation_order = { VALIDATE_FORM, VALIDATE_SUPPORT, VALIDATE_AKEY, VALIDATE_PERMISSION },
        .unbound_label_reason = REASON_UNSUPPORTED,
        .foreign_manager_reason = REASON_PERMISSION,
        .first_event_id = 1,
        .event_retransmissions = 32,
        .structure_version = 1,
        .p2p_overhead_bytes = 12,
    };
    for (unsigned reason = 0; reason < GENZ_REASONS; reason++)
        rig->conventions.reason_classes[reason] = (uint8_t)flitsim_genz_class_of(reason);
    for (unsigned code = 0; code < GENZ_EVENT_CODES; code++)
        rig->conventions.event_levels[code] = (uint8_t)flitsim_genz_level_of(code);
    rig->fabric = flitsim_genz_fabric(&rig->sim, &rig->conventions, false);
    return rig;
}

void rig_free(struct genz_rig *rig)
{
    flitsim_sim_release(&rig->sim);
    free(rig);
}

/* Building */

static struct genz_component_config default_config(enum genz_class class, uint64_t serial)
{
    return (struct genz_component_config){
        .class = class,
        .serial = serial,
        .cid_count = 1,
        .multi_subnet = true,
        .subnet_rows = 8,
        .routes = 2,
        .has_event_structure = true,
        .has_mechanical_structure = true,
        .in_band = true,
        .akey_mask = UINT64_MAX,
        .uert_ps = MS,
        .timeout_ps = 100 * US,
        .slow_timeout_ps = 10 * MS,
        .control_timeout_ps = MS,
        .screen_timeout_ps = 250 * US,
        .screens = true,
        .tags = class == GENZ_CLASS_PROCESSOR ? 256 : 0,
        .retransmissions = 4,
        .rnr_limit = 100000,
    };
}

struct rig_part *rig_add(struct genz_rig *rig, const char *name, enum genz_class class)
{
    const struct media_config ideal = { .kind = MEDIA_IDEAL,
                                        .read_latency_ps = 50 * NS,
                                        .write_latency_ps = 50 * NS };
    struct rig_part *part = allocate(rig, 1, sizeof(*part));

    assert_true(rig->part_count < RIG_MOST_PARTS);
    rig->parts[rig->part_count++] = part;
    part->rig = rig;
    part->name = flitsim_arena_printf(&rig->sim.arena, "%s", name);
    part->config = default_config(class, rig->part_count);
    part->config.targets = part->targets;
    part->requester_config =
        (struct genz_requester_config){ .latency_ps = 60 * NS, .media = ideal };
    part->memory_config = (struct genz_memory_config){ .capacity_bytes = RIG_WINDOW_BYTES,
                                                       .media = ideal,
                                                       .latency_ps = 40 * NS,
                                                       .queue_depth = 512,
                                                       .rnr_interval_ps = 100 * NS };
    return part;
}

struct rig_link *rig_connect(struct rig_part *a, struct rig_part *b)
{
    struct genz_rig *rig = a->rig;
    struct rig_link *link = allocate(rig, 1, sizeof(*link));

    assert_true(rig->link_count < RIG_MOST_LINKS);
    rig->links[rig->link_count++] = link;
    *link = (struct rig_link){
        .config = { .lanes = 16,
                    .transfers_per_s = UINT64_C(32000000000),
                    .port_latency_ps = 25 * NS,
                    .flight_time_ps = 5 * NS,
                    .vcs = 4,
                    .credits = 256 },
        .ends = { a, b },
        .interfaces = { a->config.interface_count++, b->config.interface_count++ },
    };
    return link;
}

uint64_t rig_use(struct rig_part *requester, const struct rig_part *memory)
{
    size_t index = requester->window_count++;

    assert_true(index < RIG_MOST_WINDOWS);
    requester->config.target_count = requester->window_count;
    requester->targets[index] = memory->config.serial;
    requester->ways[index] = (struct genz_way){ .name = memory->name, .target = index };
    requester->windows[index] = (struct genz_window){
        { .base = index * RIG_WINDOW_BYTES, .size_bytes = RIG_WINDOW_BYTES, .ways = 1 },
        &requester->ways[index],
    };
    return index * RIG_WINDOW_BYTES;
}

static void build_link(struct genz_rig *rig, struct rig_link *link)
{
    link->link = flitsim_genz_link_new(&rig->fabric, "link", &link->config);
    assert_non_null(link->link);
    for (size_t side = 0; side < 2; side++) {
        struct rig_part *part = link->ends[side];

        flitsim_genz_plug(part->component, link->interfaces[side], &link->link->ports[side]);
        for (size_t i = 0; link->config.opclasses != GENZ_EXPLICIT && i < part->window_count; i++)
            if (part->targets[i] == link->ends[1 - side]->config.serial)
                part->ways[i].p2p = &part->component->interfaces[link->interfaces[side]];
    }
}

static void build_role(struct rig_part *part)
{
    if (part->config.class == GENZ_CLASS_MEMORY)
        part->memory = flitsim_genz_memory_new(part->component, &part->memory_config);
    else if (part->config.class == GENZ_CLASS_SWITCH)
        part->relay = flitsim_genz_switch_new(part->component, 50 * NS);
    else
        part->requester = flitsim_genz_requester_new(part->component, &part->requester_config,
                                                     part->windows, part->window_count);
    assert_true(part->memory != NULL || part->relay != NULL || part->requester != NULL);
}

void rig_build(struct genz_rig *rig)
{
    for (size_t i = 0; i < rig->part_count; i++) {
        struct rig_part *part = rig->parts[i];

        part->component =
            flitsim_genz_component_new(&rig->fabric, &rig->log, part->name, &part->config);
        assert_non_null(part->component);
    }
    for (size_t i = 0; i < rig->link_count; i++)
        build_link(rig, rig->links[i]);
    for (size_t i = 0; i < rig->part_count; i++) {
        build_role(rig->parts[i]);
        flitsim_genz_power_on(rig->parts[i]->component);
    }
}

/* Registers */

uint64_t rig_peek(const struct rig_part *part, uint64_t address, unsigned field)
{
    uint8_t bytes[16];

    address += FIELD_LSB(field) / 8;
    assert_int_equal(flitsim_genz_control_read(part->component, address, bytes, 9), 0);

    const uint64_t words[2] = { flitsim_load_le64(bytes), bytes[8] };

    return flitsim_bits_get(words, FIELD(FIELD_LSB(field) % 8, FIELD_WIDTH(field)));
}

/* It writes only the bytes that hold the field. */
void rig_poke(struct rig_part *part, uint64_t address, unsigned field, uint64_t value)
{
    size_t size_bytes = (FIELD_LSB(field) % 8 + FIELD_WIDTH(field) + 7) / 8;
    uint8_t bytes[16] = { 0 };

    address += FIELD_LSB(field) / 8;
    assert_int_equal(flitsim_genz_control_read(part->component, address, bytes, size_bytes), 0);

    uint64_t words[2] = { flitsim_load_le64(bytes), flitsim_load_le64(bytes + 8) };

    flitsim_bits_set(words, FIELD(FIELD_LSB(field) % 8, FIELD_WIDTH(field)), value);
    flitsim_store_le64(bytes, words[0]);
    flitsim_store_le64(bytes + 8, words[1]);
    assert_int_equal(flitsim_genz_control_write(part->component, address, bytes, size_bytes), 0);
}

uint64_t rig_structure(const struct rig_part *part, unsigned pointer)
{
    return CONTROL_UNIT_BYTES * rig_peek(part, 0, pointer);
}

uint64_t rig_interface(const struct rig_part *part, size_t interface)
{
    uint64_t address = rig_structure(part, CORE_INTERFACE_POINTER);

    for (size_t i = 0; i < interface; i++)
        address = CONTROL_UNIT_BYTES * rig_peek(part, address, IFACE_NEXT_POINTER);
    return address;
}

/* Configuring */

static bool leads_on(const struct rig_link *link, size_t side, const struct rig_part *goal)
{
    const struct rig_part *next = link->ends[1 - side];

    return link->config.opclasses == GENZ_EXPLICIT && (next == goal || next->relay != NULL);
}

static void measure_hops(const struct genz_rig *rig, const struct rig_part *goal, uint16_t *hops)
{
    for (size_t i = 0; i < rig->part_count; i++)
        hops[i] = rig->parts[i] == goal ? 0 : UNREACHED;
    for (size_t round = 0; round < rig->part_count; round++)
        for (size_t i = 0; i < 2 * rig->link_count; i++) {
            const struct rig_link *link = rig->links[i / 2];
            uint16_t *own = &hops[link->ends[i % 2]->config.serial - 1];
            unsigned beyond = hops[link->ends[1 - i % 2]->config.serial - 1];

            if (leads_on(link, i % 2, goal) && beyond + 1 < *own)
                *own = (uint16_t)(beyond + 1);
        }
}

static void add_route(struct rig_part *part, uint64_t table, uint64_t cid, size_t interface)
{
    for (size_t route = 0; route < part->config.routes; route++) {
        uint64_t entry =
            CONTROL_UNIT_BYTES * table + ROUTE_BYTES * (cid * part->config.routes + route);

        if (!rig_peek(part, entry, ROUTE_VALID)) {
            rig_poke(part, entry, ROUTE_INTERFACE, interface);
            rig_poke(part, entry, ROUTE_VALID, 1);
            return;
        }
    }
}

static void route_to(struct genz_rig *rig, const struct rig_part *goal, uint16_t *hops)
{
    measure_hops(rig, goal, hops);
    for (size_t i = 0; i < 2 * rig->link_count; i++) {
        const struct rig_link *link = rig->links[i / 2];
        struct rig_part *part = link->ends[i % 2];
        uint64_t tables = rig_structure(part, CORE_DESTINATION_POINTER);

        if (!leads_on(link, i % 2, goal) ||
            hops[link->ends[1 - i % 2]->config.serial - 1] + 1 != hops[part->config.serial - 1])
            continue;
        add_route(part, rig_peek(part, tables, DESTINATIONS_SSDT_POINTER), goal->config.serial,
                  link->interfaces[i % 2]);
        for (size_t k = 0; part->relay != NULL && k < part->config.interface_count; k++)
            add_route(part, rig_peek(part, rig_interface(part, k), IFACE_LPRT_POINTER),
                      goal->config.serial, link->interfaces[i % 2]);
    }
}

static void bring_up(struct rig_part *part)
{
    struct genz_control *control = &part->component->control;

    rig_poke(part, 0, CORE_CID0, part->config.serial);
    rig_poke(part, 0, CORE_CIDS_VALID, 1);
    for (size_t i = 0; i < part->config.interface_count; i++) {
        rig_poke(part, rig_interface(part, i), IFACE_ENABLE, 1);
        rig_poke(part, rig_interface(part, i), IFACE_INGRESS_DR, 1);
        rig_poke(part, rig_interface(part, i), IFACE_LPRT_ENABLE, 1);
    }
    rig_poke(part, 0, CORE_ENABLE, 1);
    flitsim_bits_set(control->relay, SWITCH_RELAY_ENABLE, 1);
    for (size_t i = 0; i < part->window_count; i++) {
        flitsim_bits_set(control->targets[i].words, TARGET_GCID, part->targets[i]);
        flitsim_bits_set(control->targets[i].words, TARGET_VALID, 1);
    }
}

void rig_configure(struct genz_rig *rig)
{
    uint16_t *hops = allocate(rig, rig->part_count, sizeof(*hops));

    for (size_t i = 0; i < rig->part_count; i++) {
        bring_up(rig->parts[i]);
        route_to(rig, rig->parts[i], hops);
    }
}

/* Running */

void rig_run(struct genz_rig *rig)
{
    flitsim_clock_run(&rig->sim.clock, NEVER, UINT64_MAX);
    assert_int_equal(rig->sim.status, FLITSIM_OK);
}

static void do_nothing(struct timer *timer)
{
    (void)timer;
}

void rig_run_for(struct genz_rig *rig, uint64_t span_ps)
{
    struct timer end = flitsim_timer(do_nothing);
    uint64_t end_ps = flitsim_now(&rig->sim) + span_ps;

    flitsim_timer_set(&rig->sim.clock, &end, end_ps);
    flitsim_clock_run(&rig->sim.clock, end_ps, UINT64_MAX);
    flitsim_timer_cancel(&rig->sim.clock, &end);
    assert_int_equal(rig->sim.status, FLITSIM_OK);
}

static void note_completion(struct access *access)
{
    struct rig_access *own = CONTAINER_OF(access, struct rig_access, access);

    assert_int_equal(own->done_ps, NEVER);
    own->done_ps = flitsim_now(&own->rig->sim);
}

struct rig_access *rig_prepare(struct rig_part *part, uint64_t address, bool write, uint8_t value)
{
    struct rig_access *own = allocate(part->rig, 1, sizeof(*own));

    own->rig = part->rig;
    own->issued_ps = flitsim_now(&part->rig->sim);
    own->done_ps = NEVER;
    own->access.address = address;
    own->access.mask = WHOLE_LINE;
    own->access.write = write;
    own->access.complete = note_completion;
    memset(own->access.data, value, LINE_BYTES);
    flitsim_journey_begin(&own->access.journey, own->issued_ps);
    return own;
}

struct rig_access *rig_load(struct rig_part *part, uint64_t address)
{
    struct rig_access *load = rig_prepare(part, address, false, 0xEE);

    flitsim_submit(&part->requester->core64.memory, &load->access);
    return load;
}

struct rig_access *rig_store(struct rig_part *part, uint64_t address, uint8_t value)
{
    struct rig_access *store = rig_prepare(part, address, true, value);

    flitsim_submit(&part->requester->core64.memory, &store->access);
    return store;
}

/* Taps */

static bool record(struct genz_filter *filter, struct genz_interface *interface,
                   struct genz_parcel *parcel)
{
    struct rig_tap *tap = CONTAINER_OF(filter, struct rig_tap, filter);
    struct genz_fabric *fabric = interface->component->fabric;

    if (tap->count < RIG_MOST_SIGHTINGS)
        tap->seen[tap->count] =
            (struct rig_sighting){ flitsim_now(fabric->sim), interface->id, parcel->packet.fields };
    tap->count++;
    if (tap->to_lose == 0)
        return true;
    tap->to_lose--;
    flitsim_genz_parcel_free(fabric, parcel);
    return false;
}

static struct rig_tap *add_tap(struct rig_part *part, struct genz_filter filter)
{
    struct rig_tap *tap = allocate(part->rig, 1, sizeof(*tap));

    tap->filter = filter;
    flitsim_genz_add_filter(part->component, &tap->filter);
    return tap;
}

struct rig_tap *rig_tap_inbound(struct rig_part *part)
{
    return add_tap(part, (struct genz_filter){ .inbound = record });
}

struct rig_tap *rig_tap_outbound(struct rig_part *part)
{
    return add_tap(part, (struct genz_filter){ .outbound = record });
}
