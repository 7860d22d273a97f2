/* What a Gen-Z scenario means: its defaults, ports, subnets, managers and targets. */
#include <time.h>

#include "base/text.h"
#include "scenario/genz_texts.h"
#include "scenario/loading.h"

#define assert_uuid(uuid, expected) assert_string_equal(flitsim_uuid_format(uuid).text, expected)

TEST(components_have_their_defaults)
{
    const struct component_spec *parts = LOAD(STAR)->components;
    const struct genz_component_config *cpu = &parts[0].genz.component;
    const struct genz_component_config *mem = &parts[1].genz.component;

    assert_int_equal(cpu->class, 6);
    assert_int_equal(cpu->serial, 1);
    assert_int_equal(cpu->cid_count, 1);
    assert_int_equal(cpu->tags, 1024 + 1); /* and one for its manager */
    assert_int_equal(cpu->uert_ps, 200 * MS);
    assert_int_equal(cpu->timeout_ps, 100 * US);
    assert_true(flitsim_uuid_is_nil(cpu->z_uuid));

    assert_int_equal(mem->class, 2);
    assert_int_equal(mem->serial, 2);
    assert_int_equal(mem->tags, 0);
    assert_int_equal(mem->data_bytes, 64 * GIB);
    assert_int_equal(mem->akey_mask, UINT64_MAX);
    assert_int_equal(parts[2].genz.component.class, 5);

    /* From Python's uuid.uuid5(). */
    assert_uuid(mem->type_uuid, "71193fc1-5c54-594e-90b3-2929d527e015");
    assert_uuid(mem->fru_uuid, "8ba7c4b6-81cb-52af-8874-9d655961baf0");
    assert_uuid(mem->media_uuid, "266b4b6d-1762-558d-a32d-7d1805bfced7");
}

TEST(block_media_shortens_the_default_queue)
{
    assert_int_equal(LOAD(PAIR("", "", ""))->components[1].genz.memory.queue_depth, 512);
    assert_int_equal(LOAD(PAIR("", "media: ssd", ""))->components[1].genz.memory.queue_depth, 64);
    assert_int_equal(
        LOAD(PAIR("", "media: ssd, queue_depth: 512", ""))->components[1].genz.memory.queue_depth,
        512);
}

TEST(reads_lists_of_identifiers)
{
    const struct genz_spec *mem =
        &LOAD(PAIR("",
                   "cid: [0, 0xFFF], akeys: [0, 63], unreported: [containment, insertion],"
                   "vendor_classes: [none, " UUID_B "], services: " UUID_A,
                   ""))
             ->components[1]
             .genz;

    assert_int_equal(mem->component.cid_count, 2);
    assert_int_equal(mem->wishes.cid_count, 2);
    assert_int_equal(mem->wishes.cids[1], 4095);
    assert_int_equal(mem->component.akey_mask, 0x8000000000000001);
    assert_int_equal(mem->wishes.unreported,
                     UINT64_C(1) << CAUSE_CONTAINMENT | UINT64_C(1) << CAUSE_INSERTION);
    assert_true(flitsim_uuid_is_nil(mem->component.vendor_classes[0]));
    assert_uuid(mem->component.vendor_classes[1], UUID_B);
    assert_int_equal(mem->component.service_count, 1);
}

TEST(named_ports_are_taken_first_and_the_rest_in_file_order)
{
    const struct scenario *scenario =
        LOAD(STAR_WITH("", "", MEMORY("m", "count: 2"),
                       "c: {ends: [sw.port0, m0.port3]}, d: {ends: [m1, sw.port6]}"));
    const struct genz_spec *relay = &scenario->components[2].genz;
    const size_t links[] = { 2, 0, 1, NO_INDEX, NO_INDEX, NO_INDEX, 3 };

    assert_int_equal(relay->component.interface_count, COUNT_OF(links));
    assert_memory_equal(relay->links, links, sizeof(links));
    assert_int_equal(scenario->genz_links[1].ends[1].interface, 2);
    assert_int_equal(scenario->components[3].genz.component.interface_count, 4);
}

TEST(the_members_of_a_group_can_form_a_ring)
{
    const struct scenario *scenario =
        LOAD(FABRIC(SWITCH("s", "count: 3, ports: 8"),
                    "a: {ends: [s0, s1]}, b: {ends: [s1, s2]}, c: {ends: [s2, s0]}"));

    assert_int_equal(scenario->components[2].genz.fabric, 0);
    assert_int_equal(scenario->components[2].genz.component.interface_count, 8);
    assert_int_equal(scenario->genz_links[2].ends[1].interface, 1);
}

TEST(an_end_component_is_in_the_subnet_of_its_switch)
{
    const struct component_spec *parts = LOAD(SUBNETS("", "", "", ""))->components;

    assert_int_equal(parts[0].genz.wishes.sid, 0);
    assert_int_equal(parts[1].genz.wishes.sid, 1);
    assert_int_equal(parts[0].genz.component.subnet_rows, 2);
    assert_int_equal(LOAD(PAIR("", "subnet: 9", ""))->components[0].genz.wishes.sid, 9);
}

TEST(a_cid_need_only_be_unique_in_its_subnet_of_its_fabric)
{
    const struct component_spec *parts =
        LOAD(SUBNETS("cid: 5", "cid: 5", MEMORY("apart", "cid: 5"), ""))->components;

    assert_int_equal(parts[1].genz.wishes.cids[0], 5);
    assert_int_equal(parts[4].genz.fabric, 4);
}

TEST(a_fabric_without_a_leading_manager_gets_one_in_its_first_requester)
{
    const struct component_spec *parts =
        LOAD(STAR_WITH("", "", REQUESTER("r", "") MANAGER("em", "role: error"),
                       "c: {ends: [r, sw]}, d: {ends: [em, sw]}"))
            ->components;

    assert_true(parts[0].genz.manages);
    assert_int_equal(parts[0].genz.manager.role, ROLE_FABRIC);
    assert_int_equal(parts[0].genz.manager.packet_deadline_ps, 600 * US);
    assert_int_equal(parts[0].genz.component.tags, 1024 + 1);
    assert_true(flitsim_uuid_equal(parts[0].genz.component.services[0],
                                   flitsim_genz_role_uuid(ROLE_FABRIC)));
    assert_false(parts[3].genz.manages);

    assert_false(LOAD(PAIR("", "", "opclass: p2p-core"))->components[0].genz.manages);
}

TEST(managers_take_the_roles_that_are_free)
{
    const struct component_spec *parts =
        LOAD(STAR_WITH("", "", MANAGER("f", "count: 2"), "c: {ends: [f, sw]}"))->components;

    assert_false(parts[0].genz.manages);
    assert_int_equal(parts[3].genz.manager.role, ROLE_FABRIC);
    assert_false(parts[3].genz.manager.awaits_primary);
    assert_int_equal(parts[4].genz.manager.role, ROLE_SECONDARY);

    parts =
        LOAD(STAR_WITH("", "", MANAGER("f", "count: 3") "f1: {role: fabric}, f2: {role: primary}",
                       "c: {ends: [f, sw]}"))
            ->components;
    assert_int_equal(parts[3].genz.manager.role, ROLE_SECONDARY);
    assert_true(parts[4].genz.manager.awaits_primary);
}

TEST(a_requester_has_rows_only_for_the_memories_that_it_uses_through_the_fabric)
{
    const struct scenario *scenario =
        LOAD(STAR_WITH("", "", MEMORY("m", "count: 3"),
                       "c: {ends: [m, sw]}, direct: {ends: [m1, cpu], opclass: "
                       "p2p-core}") REGIONS("set: {devices: [m2, m1]}")
                 WORKLOADS("v: {agent: cpu, target: set, baseline: mem},"
                           "w: {agent: cpu, target: set}"));
    const struct genz_spec *cpu = &scenario->components[0].genz;
    const uint64_t serials[] = { 6, 2 };

    assert_int_equal(cpu->region_count, 2);
    assert_string_equal(scenario->regions[cpu->regions[0]].entry.name, "set");
    assert_int_equal(cpu->component.target_count, COUNT_OF(serials));
    assert_memory_equal(cpu->component.targets, serials, sizeof(serials));
    assert_int_equal(flitsim_p2p_link(scenario, 0, 4), 5);
    assert_false(scenario->workloads[0].coherent);
}

TEST(conventions_have_their_defaults)
{
    const struct genz_conventions *genz = &LOAD(STAR)->genz_conventions;
    const uint64_t intervals_ns[] = { 0, 10, 100, 500, 1000, 5000, 10000, 100000 };

    for (size_t i = 0; i < COUNT_OF(intervals_ns); i++)
        assert_int_equal(genz->rnr_intervals_ps[i], intervals_ns[i] * NS);
    assert_memory_equal(genz->fps_codes, "\0\1\2", 3);
    assert_memory_equal(genz->validation_order, "\0\1\2\3", 4);
    assert_int_equal(genz->reason_classes[0x0A], CLASS_TRANSIENT_CONDITION);
    assert_int_equal(genz->event_levels[0x04], LEVEL_CRITICAL);
    assert_int_equal(genz->unbound_label_reason, 2);
    assert_int_equal(genz->foreign_manager_reason, 7);
    assert_int_equal(genz->first_event_id, 1);
    assert_int_equal(genz->event_retransmissions, 32);
    assert_int_equal(genz->p2p_overhead_bytes, 12);
}

TEST(classes_and_levels_change_by_name_or_code)
{
    const struct genz_conventions *genz =
        &LOAD(STAR "genz:\n"
                   "  reason_classes: {poison-detected: transient-error, 0x3F: no-error}\n"
                   "  event_levels: {vendor-error: critical, access-violation: resource}\n",
              .settings = { "genz.event_levels.0x09=serious" })
             ->genz_conventions;

    assert_int_equal(genz->reason_classes[0x0D], CLASS_NON_TRANSIENT_CONDITION);
    assert_int_equal(genz->reason_classes[0x0E], CLASS_TRANSIENT_ERROR);
    assert_int_equal(genz->reason_classes[0x3F], CLASS_NO_ERROR);
    assert_int_equal(genz->event_levels[0xF3], LEVEL_CRITICAL);
    assert_int_equal(genz->event_levels[0xF4], LEVEL_RESOURCE);
    assert_int_equal(genz->event_levels[0x01], LEVEL_RESOURCE);
    assert_int_equal(genz->event_levels[0x09], LEVEL_SERIOUS);
}

TEST(other_line_ends_and_letter_case_read_like_clean_text)
{
    const struct scenario *scenario =
        LOAD("\xEF\xBB\xBF"
             "components:\r\n"
             "  cpu: {kind: GenZ-Requester, p2p_vendor_class: " UUID_A "}\r\n"
             "  mem:\r\n"
             "    kind: GENZ-MEMORY\r\n"
             "    cid: 0XaB\r\n"
             "    vendor_classes: [NONE]\r\n"
             "    p2p_vendor_class: AAAAAAAA-0000-4000-8000-00000000000A\r\n"
             "links:\r\n"
             "  l: {ends: [mem, cpu], opclass: P2P-Vendor, encoding: 64B/66B}\r\n"
             "events:\r\n"
             "  e: {do: ANSWER, part: mem, reason: Poison-Detected}\r\n");

    assert_int_equal(scenario->components[1].genz.wishes.cids[0], 0xAB);
    assert_int_equal(scenario->genz_links[0].config.opclasses, GENZ_P2P_VENDOR);
    assert_int_equal(scenario->genz_links[0].config.encoding, ENCODING_64B_66B);
    assert_int_equal(scenario->events[0].genz.reason, 0x0E);
}

/* The processor time to load a chain of subnets, each with 50 requesters and 50 memories. */
static double load_seconds(unsigned subnets)
{
    struct text text = { 0 };

    flitsim_text_printf(
        &text,
        "components:\n  r: {kind: genz-requester, count: %u}\n"
        "  m: {kind: genz-memory, count: %u}\n  s: {kind: genz-switch, count: %u}\n",
        50 * subnets, 50 * subnets, subnets);
    for (unsigned i = 0; i < subnets; i++)
        flitsim_text_printf(&text, "  s%u: {subnet: %u}\n", i, i);
    flitsim_text_printf(&text, "links:\n  a: {ends: [r, s]}\n  b: {ends: [m, s]}\n");
    for (unsigned i = 1; i < subnets; i++)
        flitsim_text_printf(&text, "  t%u: {ends: [s%u, s%u]}\n", i, i, i - 1);
    flitsim_text_printf(&text, "workloads: {w: {agent: r, target: m}}\n");

    clock_t start = clock();

    assert_int_equal(LOAD(text.bytes)->workload_count, 50 * subnets);
    flitsim_text_free(&text);
    return (double)(clock() - start) / CLOCKS_PER_SEC;
}

/* Twenty times the components would take 400 times as long if the time were quadratic. */
TEST(takes_linear_time)
{
    double small_s = load_seconds(4);

    assert_true(load_seconds(80) < 100 * small_s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(components_have_their_defaults),
        cmocka_unit_test(block_media_shortens_the_default_queue),
        cmocka_unit_test(reads_lists_of_identifiers),
        cmocka_unit_test(named_ports_are_taken_first_and_the_rest_in_file_order),
        cmocka_unit_test(the_members_of_a_group_can_form_a_ring),
        cmocka_unit_test(an_end_component_is_in_the_subnet_of_its_switch),
        cmocka_unit_test(a_cid_need_only_be_unique_in_its_subnet_of_its_fabric),
        cmocka_unit_test(a_fabric_without_a_leading_manager_gets_one_in_its_first_requester),
        cmocka_unit_test(managers_take_the_roles_that_are_free),
        cmocka_unit_test(
            a_requester_has_rows_only_for_the_memories_that_it_uses_through_the_fabric),
        cmocka_unit_test(conventions_have_their_defaults),
        cmocka_unit_test(classes_and_levels_change_by_name_or_code),
        cmocka_unit_test(other_line_ends_and_letter_case_read_like_clean_text),
        cmocka_unit_test(takes_linear_time),
    };

    return cmocka_run_group_tests(tests, NULL, unload);
}
