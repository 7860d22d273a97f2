#include "genz/rig.h"

/* A requester and a memory, on switches that two links join. */
struct ladder {
    struct genz_rig *rig;
    struct rig_part *cpu, *near, *far, *mem; /* CIDs 1 to 4 */
    struct rig_link *rungs[2];               /* on interfaces 1 and 2 of both switches */
};

static struct ladder ladder_new(void)
{
    struct ladder ladder = { .rig = rig_new() };

    ladder.cpu = rig_add(ladder.rig, "cpu", GENZ_CLASS_PROCESSOR);
    ladder.near = rig_add(ladder.rig, "near", GENZ_CLASS_SWITCH);
    ladder.far = rig_add(ladder.rig, "far", GENZ_CLASS_SWITCH);
    ladder.mem = rig_add(ladder.rig, "mem", GENZ_CLASS_MEMORY);
    rig_connect(ladder.cpu, ladder.near);
    rig_connect(ladder.mem, ladder.far);
    for (size_t i = 0; i < 2; i++)
        ladder.rungs[i] = rig_connect(ladder.near, ladder.far);
    rig_use(ladder.cpu, ladder.mem);
    return ladder;
}

static struct ladder started_ladder(void)
{
    struct ladder ladder = ladder_new();

    rig_build(ladder.rig);
    rig_configure(ladder.rig);
    return ladder;
}

static uint64_t sent_on(const struct rig_link *link)
{
    return link->link->ports[0].stats.packets;
}

static enum access_result load(struct ladder *ladder)
{
    const struct rig_access *access = rig_load(ladder->cpu, 0);

    rig_run(ladder->rig);
    assert_int_not_equal(access->done_ps, NEVER);
    return access->access.result;
}

/* The address of the first route in a row, of a table that has two routes in each. */
static uint64_t row_of(const struct rig_part *part, uint64_t structure, unsigned pointer,
                       size_t row)
{
    return CONTROL_UNIT_BYTES * rig_peek(part, structure, pointer) + 8 * row;
}

static void set_route(struct rig_part *part, uint64_t entry, size_t interface)
{
    rig_poke(part, entry, ROUTE_INTERFACE, interface);
    rig_poke(part, entry, ROUTE_VALID, 1);
}

TEST(a_switch_leaves_the_cids_alone_and_takes_its_time_and_a_tick)
{
    struct ladder ladder = started_ladder();
    const struct rig_tap *tap = rig_tap_inbound(ladder.mem);
    const struct rig_access *access = rig_load(ladder.cpu, 0);

    rig_run(ladder.rig);
    assert_true(tap->seen[0].fields.scid == 1 && tap->seen[0].fields.dcid == 4);
    assert_int_equal(tap->seen[0].fields.deadline, 586 - 3);
    assert_int_equal(access->access.journey.spent_ps[STAGE_SWITCHES], 4 * (50 * NS));
    assert_int_equal(access->done_ps, 150 * NS + 4 * (50 * NS) + 3 * (60 * NS + 381 + 1270));
    rig_free(ladder.rig);
}

TEST(the_usable_route_with_the_fewest_hops_wins_and_then_the_first)
{
    struct ladder ladder = started_ladder();

    assert_int_equal(load(&ladder), ACCESS_DONE);
    assert_true(sent_on(ladder.rungs[0]) == 1 && sent_on(ladder.rungs[1]) == 0);
    rig_poke(ladder.near, row_of(ladder.near, rig_interface(ladder.near, 0), IFACE_LPRT_POINTER, 4),
             ROUTE_HOPS, 1);
    assert_int_equal(load(&ladder), ACCESS_DONE);
    assert_true(sent_on(ladder.rungs[0]) == 1 && sent_on(ladder.rungs[1]) == 1);
    flitsim_genz_link_set_fault(ladder.rungs[1]->link, FAULT_CUT, true);
    assert_int_equal(load(&ladder), ACCESS_DONE);
    assert_int_equal(sent_on(ladder.rungs[0]), 2);
    assert_int_equal(ladder.cpu->component->requests.stats.timeouts, 0);

    flitsim_genz_link_set_fault(ladder.rungs[0]->link, FAULT_CUT, true);
    rig_poke(ladder.near, rig_interface(ladder.near, 0), IFACE_ERROR_DETECT, 0xFFFF);
    assert_int_equal(load(&ladder), ACCESS_UNREACHABLE);
    assert_int_equal(rig_peek(ladder.near, rig_interface(ladder.near, 0), IFACE_ERROR_STATUS),
                     1 << 8);
    rig_free(ladder.rig);
}

TEST(equal_routes_can_share_the_traffic)
{
    struct ladder ladder = started_ladder();

    ladder.rig->conventions.route_choice = ROUTE_SPREAD;
    for (uint64_t i = 0; i < 256; i++)
        rig_load(ladder.cpu, i * LINE_BYTES);
    rig_run(ladder.rig);
    assert_in_range(sent_on(ladder.rungs[0]), 100, 156);
    assert_int_equal(sent_on(ladder.rungs[0]) + sent_on(ladder.rungs[1]), 256);
    rig_free(ladder.rig);
}

TEST(a_packet_in_a_loop_of_routes_dies_of_its_deadline)
{
    struct ladder ladder = started_ladder();

    set_route(ladder.far, row_of(ladder.far, rig_interface(ladder.far, 1), IFACE_LPRT_POINTER, 4),
              1);
    assert_int_equal(load(&ladder), ACCESS_UNREACHABLE);
    assert_int_equal(ladder.near->relay->relayed + ladder.far->relay->relayed, 5 * 585);
    rig_free(ladder.rig);
}

TEST(a_component_answers_to_each_of_its_four_cids_and_to_no_other)
{
    struct ladder ladder = ladder_new();

    ladder.mem->config.cid_count = 4;
    rig_build(ladder.rig);
    rig_configure(ladder.rig);
    rig_poke(ladder.mem, 0, CORE_CID3, 0xFFF);
    flitsim_bits_set(ladder.cpu->component->control.targets[0].words, TARGET_GCID, 0xFFF);
    set_route(ladder.cpu,
              row_of(ladder.cpu, rig_structure(ladder.cpu, CORE_DESTINATION_POINTER),
                     DESTINATIONS_SSDT_POINTER, 0xFFF),
              0);
    set_route(ladder.near,
              row_of(ladder.near, rig_interface(ladder.near, 0), IFACE_LPRT_POINTER, 0xFFF), 1);
    set_route(ladder.far,
              row_of(ladder.far, rig_interface(ladder.far, 1), IFACE_LPRT_POINTER, 0xFFF), 0);
    assert_int_equal(load(&ladder), ACCESS_UNREACHABLE);
    assert_int_equal(ladder.mem->component->stats.discarded, 5);

    const struct rig_tap *tap = rig_tap_inbound(ladder.cpu);

    rig_poke(ladder.mem, 0, CORE_CIDS_VALID, 0x9);
    assert_int_equal(load(&ladder), ACCESS_DONE);
    assert_int_equal(tap->seen[0].fields.scid, 0xFFF);
    rig_free(ladder.rig);
}

/* Gives an end and its switch a SID, and routes to the other subnet. */
static void make_subnet(struct rig_part *end, struct rig_part *hub, uint64_t sid, uint64_t other)
{
    uint64_t tables = rig_structure(end, CORE_DESTINATION_POINTER);

    rig_poke(end, 0, CORE_SID, sid);
    rig_poke(hub, 0, CORE_SID, sid);
    set_route(end, row_of(end, tables, DESTINATIONS_MSDT_POINTER, other), 0);
    rig_poke(hub, rig_interface(hub, 0), IFACE_MPRT_ENABLE, 1);
    set_route(hub, row_of(hub, rig_interface(hub, 0), IFACE_MPRT_POINTER, other), 2);
}

TEST(sids_route_between_subnets_and_cids_inside_them)
{
    struct ladder ladder = started_ladder();
    const struct rig_tap *tap = rig_tap_inbound(ladder.mem);
    const struct genz_fields *request = &tap->seen[0].fields;

    make_subnet(ladder.cpu, ladder.near, 5, 7);
    make_subnet(ladder.mem, ladder.far, 7, 5);
    flitsim_bits_set(ladder.cpu->component->control.targets[0].words, TARGET_GCID, 0x7004);
    assert_int_equal(load(&ladder), ACCESS_DONE);
    assert_true(request->gc && request->ssid == 5 && request->dsid == 7);
    assert_true(request->scid == 1 && request->dcid == 4);
    assert_true(sent_on(ladder.rungs[0]) == 0 && sent_on(ladder.rungs[1]) == 1);
    assert_true(ladder.far->relay->relayed == 2 && ladder.far->relay->relayed_to_subnets == 1);
    rig_free(ladder.rig);
}

TEST(a_switch_relays_a_vendor_packet_without_knowing_its_class)
{
    struct ladder ladder = started_ladder();
    const struct rig_tap *tap = rig_tap_inbound(ladder.mem);
    struct genz_parcel *parcel = flitsim_genz_parcel_new(&ladder.rig->fabric);

    assert_non_null(parcel);
    ladder.rig->fabric.bytes = true;
    parcel->packet.fields = (struct genz_fields){ .ocl = 0x1F,
                                                  .opcode = 9,
                                                  .dcid = 4,
                                                  .scid = 1,
                                                  .payload_bytes = 400,
                                                  .opaque = 0xFFF,
                                                  .tail = 0xFF };
    memset(parcel->packet.payload, 0xFF, 400);
    flitsim_genz_send(ladder.cpu->component, &ladder.cpu->component->interfaces[0], parcel);
    rig_run(ladder.rig);
    assert_int_equal(tap->count, 1);
    assert_true(tap->seen[0].fields.payload_bytes == 400 && tap->seen[0].fields.opaque == 0xFFF);
    assert_int_equal(ladder.near->component->stats.reasons_sent[REASON_UNSUPPORTED], 0);
    rig_free(ladder.rig);
}

static void note_done(struct genz_control_request *request)
{
    request->done = NULL;
}

static struct genz_control_request *read_serial(struct ladder *ladder, uint32_t gcid,
                                                uint16_t beyond)
{
    struct genz_control_request *request =
        ARENA_NEW(&ladder->rig->sim.arena, struct genz_control_request);

    assert_non_null(request);
    *request = (struct genz_control_request){ .done = note_done,
                                              .gcid = gcid,
                                              .beyond = beyond,
                                              .egress = GENZ_NO_INTERFACE,
                                              .address = 0x1C0,
                                              .size_bytes = 8 };
    flitsim_genz_control_request(ladder->cpu->component, request);
    rig_run(ladder->rig);
    assert_null(request->done);
    return request;
}

TEST(directed_relay_reaches_a_component_that_has_no_cid)
{
    struct ladder ladder = started_ladder();

    flitsim_genz_power_on(ladder.mem->component);
    assert_int_equal(read_serial(&ladder, 4, GENZ_NO_INTERFACE)->reason,
                     REASON_RETRANSMISSION_LIMIT);
    assert_int_equal(read_serial(&ladder, 3, 0)->data[0], 4);
    assert_int_equal(read_serial(&ladder, 3, GENZ_NO_INTERFACE)->data[0], 3);
    assert_int_equal(read_serial(&ladder, GENZ_NO_GCID, GENZ_NO_INTERFACE)->data[0], 1);
    assert_int_equal(read_serial(&ladder, 3, 3)->reason, REASON_BAD_ADDRESS);
    rig_poke(ladder.far, rig_interface(ladder.far, 1), IFACE_INGRESS_DR, 0);
    assert_int_equal(read_serial(&ladder, 3, 0)->reason, REASON_PERMISSION);
    rig_free(ladder.rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_switch_leaves_the_cids_alone_and_takes_its_time_and_a_tick),
        cmocka_unit_test(the_usable_route_with_the_fewest_hops_wins_and_then_the_first),
        cmocka_unit_test(equal_routes_can_share_the_traffic),
        cmocka_unit_test(a_packet_in_a_loop_of_routes_dies_of_its_deadline),
        cmocka_unit_test(a_component_answers_to_each_of_its_four_cids_and_to_no_other),
        cmocka_unit_test(sids_route_between_subnets_and_cids_inside_them),
        cmocka_unit_test(a_switch_relays_a_vendor_packet_without_knowing_its_class),
        cmocka_unit_test(directed_relay_reaches_a_component_that_has_no_cid),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
