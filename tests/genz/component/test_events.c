/* What an event says, which events are reported, and to whom. */
#include "genz/component/event_bench.h"

static const struct genz_fields *last_heard(const struct event_bench *bench, unsigned cid)
{
    const struct listener *listener = &bench->managers[cid];

    assert_true(listener->count > 0);
    return &listener->heard[(listener->count - 1) % MOST_HEARD];
}

/* The CID that an event of that cause is first sent to; 0 if none is sent. */
static unsigned goes_to(struct event_bench *bench, enum genz_cause cause)
{
    size_t before = bench->sent->count;

    bench_signal_at(bench->memory, cause, 0);
    rig_run(bench->rig);
    return bench->sent->count > before ? bench->sent->seen[before].fields.dcid : 0;
}

static uint64_t word_at(const struct rig_part *part, uint64_t address)
{
    return rig_peek(part, address, FIELD(0, 64));
}

static void set_word(struct rig_part *part, uint64_t address, uint64_t value)
{
    rig_poke(part, address, FIELD(0, 64), value);
}

static uint64_t mechanical_structure(const struct rig_part *part)
{
    return 16 * rig_peek(part, rig_interface(part, 0), IFACE_MECHANICAL_POINTER);
}

static void select_own_managers(struct event_bench *bench)
{
    set_word(bench->memory, bench->structure + 0x08, CID_ERROR);
    set_word(bench->memory, bench->structure + 0xE0, CID_MECHANICAL);
    set_word(bench->memory, bench->structure, (uint64_t)(2 << 7 | 1 << 9 | 2 << 11) << 32);
}

/* Packets */

TEST(an_event_is_a_control_packet_with_its_code_id_interface_culprit_and_es)
{
    struct event_bench *bench = bench_new();
    struct genz_occurrence what = { CAUSE_EXCESSIVE_RNR, 1, 0x5123ABC, 0, 0xDEADBEEF };

    bench->rig->fabric.bytes = true;
    bench_start(bench);
    flitsim_genz_signal(bench->memory->component, &what);
    rig_run(bench->rig);

    const struct genz_fields *heard = last_heard(bench, CID_PFM);
    assert_int_equal(heard->ocl, 1);
    assert_int_equal(heard->opcode, 0x0A);
    assert_int_equal(heard->scid, CID_MEMORY);
    assert_int_equal(heard->event, 0x0B);
    assert_int_equal(heard->event_id, 1);
    assert_true(heard->iv && heard->cv && heard->sv);
    assert_int_equal(heard->interface, 1);
    assert_int_equal(heard->rc_cid, 0xABC);
    assert_int_equal(heard->rc_sid, 0x5123);
    assert_int_equal(heard->es, 0xDEADBEEF);

    bench_signal(bench->memory, CAUSE_BIST_FAILURE);
    rig_run(bench->rig);
    heard = last_heard(bench, CID_PFM);
    assert_false(heard->iv || heard->cv || heard->sv);
    assert_int_equal(heard->interface | heard->rc_cid | heard->rc_sid, 0);
    bench_free(bench);
}

TEST(an_access_violation_names_the_source_of_the_packet_and_its_sid_only_if_there_are_sids)
{
    for (int multi_subnet = 0; multi_subnet < 2; multi_subnet++) {
        struct event_bench *bench = bench_new();

        bench->memory->memory_config.read_only = true;
        bench->memory->config.multi_subnet = multi_subnet;
        bench_start(bench);
        rig_store(bench->requester, 0, 1);
        rig_run(bench->rig);

        const struct genz_fields *heard = last_heard(bench, CID_PFM);
        assert_int_equal(heard->event, 0x01);
        assert_int_equal(heard->es, 0x07);
        assert_true(heard->cv);
        assert_int_equal(heard->rc_cid, CID_REQUESTER);
        assert_int_equal(heard->sv, multi_subnet);
        assert_int_equal(word_at(bench->memory, bench->structure + 0x30), 1 << 9);
        bench_free(bench);
    }
}

TEST(the_class_of_a_reason_makes_a_protocol_error_recoverable_or_not)
{
    struct event_bench *bench = bench_running();
    struct genz_occurrence what = flitsim_genz_occurrence(CAUSE_PROTOCOL_ERROR);

    what.code = 0x04;
    flitsim_genz_signal(bench->memory->component, &what);
    rig_run(bench->rig);
    assert_int_equal(last_heard(bench, CID_PFM)->event, 0x00);
    assert_int_equal(word_at(bench->memory, bench->structure + 0x30), 1 << 5);

    bench->rig->conventions.reason_classes[0x04] = CLASS_NON_TRANSIENT_ERROR;
    flitsim_genz_signal(bench->memory->component, &what);
    rig_run(bench->rig);
    assert_int_equal(last_heard(bench, CID_PFM)->event, 0x01);
    bench_free(bench);
}

TEST(each_cause_has_its_code_and_sets_its_status_bit)
{
    static const struct {
        enum genz_cause cause;
        unsigned code, es, status, bit;
    } rows[] = {
        { CAUSE_CONTAINMENT, 0x04, 0, 0x30, 0 },
        { CAUSE_FATAL_MEDIA_ERROR, 0x0D, 0, 0x30, 12 },
        { CAUSE_EXCESSIVE_RNR, 0x0B, 0, 0xF8, 2 },
        { CAUSE_THERMAL_SHUTDOWN, 0x11, 0, 0xF8, 4 },
        { CAUSE_MALICIOUS_PACKET, 0x02, 0, 0xF8, 5 },
        { CAUSE_LOW_POWER_EXIT, 0x16, 1, 0xF8, 8 },
        { CAUSE_EMERGENCY_POWER_REDUCTION, 0x18, 0, 0xF8, 12 },
        { CAUSE_POWER_OFF, 0x19, 0, 0xF8, 14 },
        { CAUSE_NEW_PEER, 0x09, 0, 0x100, 2 },
    };
    struct event_bench *bench = bench_running();

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        uint64_t status = bench->structure + rows[i].status;

        assert_int_equal(goes_to(bench, rows[i].cause), CID_PFM);
        assert_int_equal(last_heard(bench, CID_PFM)->event, rows[i].code);
        assert_int_equal(last_heard(bench, CID_PFM)->es, rows[i].es);
        assert_int_equal(word_at(bench->memory, status), UINT64_C(1) << rows[i].bit);
        set_word(bench->memory, status, UINT64_MAX);
    }
    bench_free(bench);
}

TEST(mechanical_events_and_interface_errors_are_recorded_in_their_own_structures)
{
    struct event_bench *bench = bench_running();

    assert_int_equal(goes_to(bench, CAUSE_ATTENTION_BUTTON), CID_PFM);
    assert_int_equal(last_heard(bench, CID_PFM)->event, 0x28);
    assert_int_equal(last_heard(bench, CID_PFM)->es, 2);
    assert_int_equal(goes_to(bench, CAUSE_POWER_FAULT), CID_PFM);
    assert_int_equal(last_heard(bench, CID_PFM)->event, 0x13);
    assert_int_equal(word_at(bench->memory, mechanical_structure(bench->memory)) >> 32, 0x404);

    bench_signal_at(bench->memory, CAUSE_LINK_FAILURE, 1);
    assert_int_equal(word_at(bench->memory, rig_interface(bench->memory, 0) + 0x20) & 0xFFFF, 0);
    assert_int_equal(word_at(bench->memory, rig_interface(bench->memory, 1) + 0x20) & 0xFFFF, 0x20);
    bench_free(bench);
}

TEST(codes_f0_to_ff_are_the_vendors_and_set_only_its_bits)
{
    struct event_bench *bench = bench_running();

    for (unsigned code = 0xF0; code <= 0xFF; code++) {
        struct genz_occurrence what = flitsim_genz_occurrence(flitsim_genz_cause_of(code, 0));

        what.code = (uint8_t)code;
        flitsim_genz_signal(bench->memory->component, &what);
        rig_run(bench->rig);
        assert_int_equal(last_heard(bench, CID_PFM)->event, code);
    }
    assert_int_equal(word_at(bench->memory, bench->structure + 0x30), UINT64_C(0x0F) << 56);
    assert_int_equal(word_at(bench->memory, bench->structure + 0xF8), UINT64_C(0xF) << 60);
    bench_free(bench);
}

TEST(any_cause_may_come_with_any_code_and_an_interface_that_does_not_exist)
{
    struct event_bench *bench = bench_running();

    for (enum genz_cause cause = 0; cause < CAUSE_COUNT; cause++) {
        for (unsigned code = 0; code < 256; code++) {
            struct genz_occurrence what = { cause, 2, GENZ_NO_GCID, (uint8_t)code, 0 };

            flitsim_genz_signal(bench->memory->component, &what);
            rig_run(bench->rig);
        }
        assert_false(last_heard(bench, CID_PFM)->iv);
        assert_true(bench->rig->log.causes[cause].fates[FATE_HALTED] > 0);
    }
    assert_int_equal(bench->rig->log.all.fates[FATE_OPEN], 0);
    bench_free(bench);
}

/* Which are reported */

TEST(detect_decides_what_is_recorded_and_the_signal_target_what_is_sent)
{
    struct event_bench *bench = bench_running();
    uint64_t status = bench->structure + 0xF8;

    set_word(bench->memory, bench->structure + 0x70, ~(UINT64_C(1) << 4));
    assert_int_equal(goes_to(bench, CAUSE_THERMAL_SHUTDOWN), 0);
    assert_int_equal(word_at(bench->memory, status), 0);

    set_word(bench->memory, bench->structure + 0x70, UINT64_MAX);
    set_word(bench->memory, bench->structure + 0x80, ~(UINT64_C(4) << 12));
    assert_int_equal(goes_to(bench, CAUSE_THERMAL_SHUTDOWN), 0);
    assert_int_equal(word_at(bench->memory, status), 1 << 4);
    assert_int_equal(goes_to(bench, CAUSE_MALICIOUS_PACKET), CID_PFM);
    assert_int_equal(bench->rig->log.causes[CAUSE_THERMAL_SHUTDOWN].fates[FATE_UNREPORTED], 2);
    bench_free(bench);
}

TEST(a_signal_target_may_straddle_two_words)
{
    struct event_bench *bench = bench_running();

    set_word(bench->memory, bench->structure + 0x88, ~UINT64_C(2));
    assert_int_equal(goes_to(bench, CAUSE_THROTTLING_ENDED), 0);
    set_word(bench->memory, bench->structure + 0x88, 2);
    assert_int_equal(goes_to(bench, CAUSE_THROTTLING_ENDED), CID_PFM);
    bench_free(bench);
}

TEST(the_mechanical_structure_selects_among_mechanical_events)
{
    struct event_bench *bench = bench_running();

    set_word(bench->memory, mechanical_structure(bench->memory) + 0x28, 4 << 3);
    assert_int_equal(goes_to(bench, CAUSE_INSERTION), 0);
    assert_int_equal(goes_to(bench, CAUSE_REMOVAL), CID_PFM);
    bench_free(bench);
}

TEST(without_in_band_management_events_are_recorded_but_not_sent)
{
    struct event_bench *bench = bench_new();

    bench->memory->config.in_band = false;
    bench_start(bench);
    assert_int_equal(goes_to(bench, CAUSE_THERMAL_SHUTDOWN), 0);
    assert_int_equal(word_at(bench->memory, bench->structure + 0xF8), 1 << 4);
    assert_int_equal(rig_peek(bench->memory, 0, CORE_UE_STATUS), 0);
    bench_free(bench);
}

TEST(a_component_that_knows_no_manager_holds_no_event)
{
    struct event_bench *bench = bench_running();

    set_word(bench->memory, 0x168, 0);
    assert_int_equal(goes_to(bench, CAUSE_THERMAL_SHUTDOWN), 0);
    assert_int_equal(bench->rig->log.all.fates[FATE_UNREPORTED], 1);
    bench_free(bench);
}

/* To whom */

TEST(errors_and_mechanical_events_go_to_their_own_managers_and_the_rest_to_the_fabrics)
{
    struct event_bench *bench = bench_running();

    select_own_managers(bench);
    assert_int_equal(goes_to(bench, CAUSE_FATAL_ERROR), CID_ERROR);
    assert_int_equal(goes_to(bench, CAUSE_RELAY_FAILURE), CID_ERROR);
    assert_int_equal(goes_to(bench, CAUSE_LINK_FAILURE), CID_PFM);
    assert_int_equal(goes_to(bench, CAUSE_ATTENTION_BUTTON), CID_MECHANICAL);
    assert_int_equal(goes_to(bench, CAUSE_THERMAL_SHUTDOWN), CID_PFM);
    assert_int_equal(goes_to(bench, CAUSE_NEW_PEER), CID_PFM);
    assert_int_equal(bench->rig->log.all.fates[FATE_HALTED], 6);
    bench_free(bench);
}

TEST(the_error_manager_may_handle_events_too_by_paths_of_their_own)
{
    struct event_bench *bench = bench_running();

    set_word(bench->memory, bench->structure + 0x10, CID_ERROR);
    rig_poke(bench->memory, bench->structure, EVENT_EVENT_SELECT, 2);
    bench_add_path(bench, 0, 0, 3);
    bench_add_path(bench, 5, 1, 4);
    assert_int_equal(goes_to(bench, CAUSE_THERMAL_SHUTDOWN), CID_ERROR);
    assert_int_equal(bench->sent->seen[0].interface, 1);
    bench_free(bench);
}

TEST(each_category_may_be_given_to_the_primary_manager)
{
    struct event_bench *bench = bench_running();

    set_word(bench->memory, bench->structure, 0);
    assert_int_equal(goes_to(bench, CAUSE_FATAL_ERROR), CID_PM);
    assert_int_equal(goes_to(bench, CAUSE_NEW_PEER), CID_PM);
    assert_int_equal(goes_to(bench, CAUSE_REMOVAL), CID_PM);
    rig_poke(bench->memory, 0, CORE_PM_CID_VALID, 0);
    assert_int_equal(goes_to(bench, CAUSE_FATAL_ERROR), CID_PFM);
    bench_free(bench);
}

TEST(after_a_dead_error_manager_come_the_one_of_the_manager_type_and_the_secondary)
{
    for (unsigned fabric = 0; fabric < 2; fabric++) {
        struct event_bench *bench = bench_running();

        select_own_managers(bench);
        rig_poke(bench->memory, 0, CORE_FABRIC_MANAGED, fabric);
        for (size_t cid = CID_PM; cid < CID_END; cid++)
            bench->managers[cid].dead = true;
        assert_int_equal(goes_to(bench, CAUSE_FATAL_ERROR), CID_ERROR);
        assert_int_equal(bench->sent->count, 99);
        assert_int_equal(bench->sent->seen[33].fields.dcid, fabric ? CID_PFM : CID_PM);
        assert_int_equal(bench->sent->seen[66].fields.dcid, CID_SFM);
        bench_free(bench);
    }
}

TEST(a_manager_that_has_two_roles_is_tried_once)
{
    struct event_bench *bench = bench_running();

    select_own_managers(bench);
    set_word(bench->memory, bench->structure + 0x08, CID_PFM);
    bench->managers[CID_PFM].dead = true;
    assert_int_equal(goes_to(bench, CAUSE_FATAL_ERROR), CID_PFM);
    assert_int_equal(bench->managers[CID_PFM].count, 33);
    assert_int_equal(bench->managers[CID_SFM].count, 1);
    bench_free(bench);
}

TEST(a_manager_in_another_subnet_is_addressed_by_its_cid_and_sid)
{
    struct event_bench *bench = bench_running();
    const struct rig_sighting *seen = bench->sent->seen;

    rig_poke(bench->memory, 0, CORE_SID, 2);
    rig_poke(bench->memory, 0, CORE_PFM_SID, 6);
    rig_poke(bench->memory, 0, CORE_PFM_SID_VALID, 1);
    set_word(bench->memory, bench->structure + 0x08, 5 << 12 | CID_ERROR);
    rig_poke(bench->memory, bench->structure, EVENT_ERROR_SELECT, 3);
    bench_add_path(bench, 0, 0, ROLE_ERROR);
    bench_add_path(bench, 0, 0, ROLE_FABRIC);
    assert_int_equal(goes_to(bench, CAUSE_FATAL_ERROR), CID_ERROR);

    assert_true(seen[0].fields.gc);
    assert_int_equal(seen[0].fields.ssid, 2);
    assert_int_equal(seen[0].fields.dsid, 5);
    assert_int_equal(seen[33].fields.dsid, 6);
    assert_false(seen[66].fields.gc);
    bench_free(bench);
}

TEST(without_the_structures_everything_goes_to_the_primary_or_fabric_manager)
{
    struct event_bench *bench = bench_new();

    bench->memory->config.has_event_structure = false;
    bench->memory->config.has_mechanical_structure = false;
    bench_start(bench);
    rig_poke(bench->memory, rig_interface(bench->memory, 0), IFACE_ERROR_DETECT, 0);
    for (enum genz_cause cause = 0; cause < CAUSE_COUNT; cause++) {
        rig_poke(bench->memory, 0, CORE_FABRIC_MANAGED, 1);
        assert_int_equal(goes_to(bench, cause), CID_PFM);
        rig_poke(bench->memory, 0, CORE_FABRIC_MANAGED, 0);
        assert_int_equal(goes_to(bench, cause), CID_PM);
    }
    bench_free(bench);
}

TEST(without_a_mechanical_structure_there_is_no_mechanical_manager)
{
    struct event_bench *bench = bench_new();

    bench->memory->config.has_mechanical_structure = false;
    bench_start(bench);
    select_own_managers(bench);
    assert_int_equal(goes_to(bench, CAUSE_ATTENTION_BUTTON), CID_PFM);
    bench_free(bench);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_event_is_a_control_packet_with_its_code_id_interface_culprit_and_es),
        cmocka_unit_test(
            an_access_violation_names_the_source_of_the_packet_and_its_sid_only_if_there_are_sids),
        cmocka_unit_test(the_class_of_a_reason_makes_a_protocol_error_recoverable_or_not),
        cmocka_unit_test(each_cause_has_its_code_and_sets_its_status_bit),
        cmocka_unit_test(
            mechanical_events_and_interface_errors_are_recorded_in_their_own_structures),
        cmocka_unit_test(codes_f0_to_ff_are_the_vendors_and_set_only_its_bits),
        cmocka_unit_test(any_cause_may_come_with_any_code_and_an_interface_that_does_not_exist),
        cmocka_unit_test(detect_decides_what_is_recorded_and_the_signal_target_what_is_sent),
        cmocka_unit_test(a_signal_target_may_straddle_two_words),
        cmocka_unit_test(the_mechanical_structure_selects_among_mechanical_events),
        cmocka_unit_test(without_in_band_management_events_are_recorded_but_not_sent),
        cmocka_unit_test(a_component_that_knows_no_manager_holds_no_event),
        cmocka_unit_test(
            errors_and_mechanical_events_go_to_their_own_managers_and_the_rest_to_the_fabrics),
        cmocka_unit_test(the_error_manager_may_handle_events_too_by_paths_of_their_own),
        cmocka_unit_test(each_category_may_be_given_to_the_primary_manager),
        cmocka_unit_test(
            after_a_dead_error_manager_come_the_one_of_the_manager_type_and_the_secondary),
        cmocka_unit_test(a_manager_that_has_two_roles_is_tried_once),
        cmocka_unit_test(a_manager_in_another_subnet_is_addressed_by_its_cid_and_sid),
        cmocka_unit_test(without_the_structures_everything_goes_to_the_primary_or_fabric_manager),
        cmocka_unit_test(without_a_mechanical_structure_there_is_no_mechanical_manager),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
