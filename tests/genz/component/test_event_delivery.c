/* How one event reaches a manager: the UERT, paths, halting and the change of manager. */
#include "genz/component/event_bench.h"

#define TRANSMISSIONS 33U /* to one manager */

static uint64_t ue_status(const struct event_bench *bench)
{
    return rig_peek(bench->memory, 0, FIELD(8 * 0x08 + 3, 1));
}

static struct event_bench *with_dead_pfm(void)
{
    struct event_bench *bench = bench_running();

    bench->managers[CID_PFM].dead = true;
    return bench;
}

TEST(a_control_write_to_halt_uert_ends_an_event)
{
    struct event_bench *bench = bench_running();

    bench_signal(bench->memory, CAUSE_BIST_FAILURE);
    assert_int_equal(bench->sent->count, 0);
    assert_int_equal(ue_status(bench), 1);
    rig_run(bench->rig);

    assert_int_equal(bench->sent->count, 1);
    assert_int_equal(bench->managers[CID_PFM].count, 1);
    assert_int_equal(bench->memory->component->stats.control_writes, 1);
    assert_int_equal(ue_status(bench), 0);
    assert_int_equal(rig_peek(bench->memory, 0, CORE_HALT_UERT), 0);
    assert_int_equal(rig_peek(bench->memory, 0, CORE_C_STATE), C_UP);
    bench_free(bench);
}

TEST(an_event_is_never_acknowledged)
{
    struct event_bench *bench = with_dead_pfm();
    struct rig_tap *answers = rig_tap_outbound(bench->managers[CID_PFM].part);

    bench_signal(bench->memory, CAUSE_BIST_FAILURE);
    rig_run(bench->rig);
    assert_int_equal(bench->managers[CID_PFM].count, TRANSMISSIONS);
    assert_int_equal(answers->count, 0);
    bench_free(bench);
}

TEST(an_event_is_sent_again_when_the_uert_expires_and_not_before)
{
    struct event_bench *bench = with_dead_pfm();

    rig_poke(bench->memory, 0, CORE_UERT, 200);
    bench_signal(bench->memory, CAUSE_BIST_FAILURE);
    rig_run_for(bench->rig, 200 * MS - 1);
    assert_int_equal(bench->sent->count, 1);
    rig_run_for(bench->rig, 1);
    assert_int_equal(bench->sent->count, 2);
    bench_free(bench);
}

TEST(a_dead_primary_gets_33_packets_by_alternate_paths_and_the_secondary_the_same_id)
{
    struct event_bench *bench = with_dead_pfm();
    const struct rig_sighting *seen = bench->sent->seen;

    bench_add_path(bench, 0, 1, ROLE_FABRIC);
    bench_add_path(bench, 1, 0, ROLE_FABRIC);
    bench_add_path(bench, 4, 1, ROLE_SECONDARY);
    bench_signal(bench->memory, CAUSE_THERMAL_SHUTDOWN);
    rig_run(bench->rig);

    assert_int_equal(bench->managers[CID_PFM].count, 33);
    assert_int_equal(bench->managers[CID_SFM].count, 1);
    assert_int_equal(bench->sent->count, 34);
    for (size_t i = 0; i < 33; i++) {
        assert_int_equal(seen[i].fields.dcid, CID_PFM);
        assert_int_equal(seen[i].interface, 1 - i % 2);
        assert_int_equal(seen[i].fields.vc, 3);
        assert_int_equal(seen[i + 1].at_ps - seen[i].at_ps, MS);
        assert_int_equal(bench->managers[CID_PFM].heard[i].event_id, 1);
    }
    assert_int_equal(seen[33].interface, 1);
    assert_int_equal(bench->managers[CID_SFM].heard[0].event_id, 1);
    assert_int_equal(ue_status(bench), 0);
    bench_free(bench);
}

TEST(without_paths_the_routes_of_the_table_take_turns)
{
    struct event_bench *bench = with_dead_pfm();

    bench_signal(bench->memory, CAUSE_BIST_FAILURE);
    rig_run(bench->rig);
    assert_int_equal(bench->managers[CID_PFM].count, TRANSMISSIONS);
    for (size_t i = 0; i < TRANSMISSIONS; i++)
        assert_int_equal(bench->sent->seen[i].interface, i % 2);
    bench_free(bench);
}

TEST(a_path_that_is_down_missing_or_not_valid_is_passed_over)
{
    struct event_bench *bench = with_dead_pfm();

    bench_add_path(bench, 0, 0, ROLE_FABRIC);
    bench_add_path(bench, 2, 4095, ROLE_FABRIC);
    bench_add_path(bench, 7, 1, ROLE_FABRIC);
    rig_poke(bench->memory, bench->structure, flitsim_genz_path_mask_field(ROLE_FABRIC), 0xFF);
    flitsim_genz_link_set_fault(bench->links[0]->link, FAULT_CUT, true);
    rig_run(bench->rig);

    assert_int_equal(bench->managers[CID_PFM].count, TRANSMISSIONS);
    for (size_t i = 0; i < TRANSMISSIONS; i++)
        assert_int_equal(bench->sent->seen[i].interface, 1);
    bench_free(bench);
}

TEST(an_event_whose_halt_is_lost_is_sent_again_and_then_halted)
{
    struct event_bench *bench = bench_new();

    bench->rig->parts[CID_PFM - 1]->config.retransmissions = 0;
    bench_start(bench);
    rig_tap_inbound(bench->memory)->to_lose = 1;
    bench_signal(bench->memory, CAUSE_BIST_FAILURE);
    rig_run(bench->rig);

    assert_int_equal(bench->managers[CID_PFM].count, 2);
    assert_int_equal(bench->managers[CID_PFM].heard[1].event_id, 1);
    assert_int_equal(bench->rig->log.lives[0]->fate, FATE_HALTED);
    bench_free(bench);
}

TEST(when_no_manager_answers_all_tracking_is_cleared)
{
    struct event_bench *bench = with_dead_pfm();
    const struct genz_event_counts *counts = &bench->memory->component->events.counts;

    bench->managers[CID_SFM].dead = true;
    bench_signal(bench->memory, CAUSE_BIST_FAILURE);
    bench_signal_at(bench->memory, CAUSE_NEW_PEER, 1);
    rig_run_for(bench->rig, 66 * MS - 1);
    assert_int_equal(ue_status(bench), 1);
    rig_run_for(bench->rig, 1);
    assert_int_equal(ue_status(bench), 0);
    assert_int_equal(flitsim_clock_next_ps(&bench->rig->sim.clock), NEVER);
    assert_int_equal(bench->sent->count, 66);
    assert_int_equal(counts->fates[FATE_ABANDONED], 2);

    bench->managers[CID_PFM].dead = false;
    bench_signal(bench->memory, CAUSE_BIST_FAILURE);
    rig_run(bench->rig);
    assert_int_equal(bench->sent->count, 67);
    assert_int_equal(bench->sent->seen[66].fields.event_id, 2);
    assert_int_equal(counts->fates[FATE_HALTED], 1);
    bench_free(bench);
}

TEST(an_event_with_no_way_out_is_given_up_in_the_same_time)
{
    struct event_bench *bench = bench_running();

    flitsim_genz_link_set_fault(bench->links[0]->link, FAULT_CUT, true);
    flitsim_genz_link_set_fault(bench->links[1]->link, FAULT_CUT, true);
    rig_run(bench->rig);

    const struct genz_life *life = bench->rig->log.lives[0];
    assert_string_equal(life->component, "memory");
    assert_int_equal(life->fate, FATE_ABANDONED);
    assert_int_equal(life->ended_ps, 66 * MS);
    assert_int_equal(life->transmissions[0].interface, GENZ_NO_INTERFACE);
    assert_false(life->transmissions[0].looped_back);
    assert_int_equal(bench->memory->component->stats.unroutable, 66);
    bench_free(bench);
}

TEST(the_event_id_rises_by_one_and_wraps_after_65535)
{
    struct event_bench *bench = bench_running();
    const struct listener *pfm = &bench->managers[CID_PFM];

    for (size_t i = 0; i < 65537; i++) {
        bench_signal(bench->memory, CAUSE_MEDIA_MAINTENANCE);
        rig_run(bench->rig);
        assert_int_equal(pfm->count, i + 1);
        assert_int_equal(pfm->heard[i % MOST_HEARD].event_id, i < 65535 ? i + 1 : i - 65535);
    }
    assert_int_equal(bench->memory->component->events.last_event_id, 1);
    bench_free(bench);
}

TEST(a_halt_with_no_event_outstanding_does_nothing)
{
    struct event_bench *bench = bench_running();

    rig_poke(bench->memory, 0, CORE_HALT_UERT, 1);
    bench_signal(bench->memory, CAUSE_BIST_FAILURE);
    rig_poke(bench->memory, 0, CORE_HALT_UERT, 1);
    rig_run(bench->rig);
    assert_int_equal(bench->managers[CID_PFM].count, 1);
    bench_free(bench);
}

TEST(after_a_takeover_the_event_goes_to_the_new_primary_at_once_and_in_full)
{
    struct event_bench *bench = with_dead_pfm();

    bench->managers[CID_SFM].dead = true;
    bench_signal(bench->memory, CAUSE_BIST_FAILURE);
    rig_run_for(bench->rig, 4 * MS + 500 * US);
    rig_poke(bench->memory, 0, CORE_PFM_CID, CID_SFM);
    rig_poke(bench->memory, 0, CORE_SFM_CID_VALID, 0);
    rig_run(bench->rig);

    assert_int_equal(bench->managers[CID_PFM].count, 5);
    assert_int_equal(bench->managers[CID_SFM].count, TRANSMISSIONS);
    assert_int_equal(bench->managers[CID_SFM].heard[0].event_id, 1);
    bench_free(bench);
}

TEST(a_secondary_that_becomes_primary_does_not_get_a_second_count)
{
    struct event_bench *bench = with_dead_pfm();

    bench->managers[CID_SFM].dead = true;
    bench_signal(bench->memory, CAUSE_BIST_FAILURE);
    rig_run_for(bench->rig, 40 * MS);
    rig_poke(bench->memory, 0, CORE_PFM_CID, CID_SFM);
    rig_run(bench->rig);

    assert_int_equal(bench->managers[CID_SFM].count, TRANSMISSIONS);
    assert_int_equal(bench->rig->log.lives[0]->transmissions[33].role, ROLE_SECONDARY);
    assert_int_equal(bench->rig->log.lives[0]->transmissions[65].role, ROLE_FABRIC);
    bench_free(bench);
}

TEST(a_manager_in_the_component_itself_gets_its_events_by_no_link)
{
    struct event_bench *bench = bench_running();
    struct listener *pfm = &bench->managers[CID_PFM];
    struct rig_tap *sent = rig_tap_outbound(pfm->part);

    bench_manage(pfm->part, CID_PFM);
    bench_signal(pfm->part, CAUSE_THROTTLING_BEGAN);
    rig_run(bench->rig);

    assert_int_equal(pfm->count, 1);
    assert_int_equal(sent->count, 0);
    assert_true(bench->rig->log.lives[0]->transmissions[0].looped_back);
    assert_int_equal(bench->rig->log.lives[0]->fate, FATE_HALTED);
    bench_free(bench);
}

TEST(conventions_set_the_first_id_the_retransmissions_and_a_new_id_for_the_next_manager)
{
    struct event_bench *bench = bench_new();

    bench->rig->conventions.first_event_id = 65535;
    bench->rig->conventions.event_retransmissions = 2;
    bench->rig->conventions.new_id_for_next_manager = true;
    bench_start(bench);
    bench->managers[CID_PFM].dead = true;
    bench_signal(bench->memory, CAUSE_BIST_FAILURE);
    rig_run(bench->rig);

    assert_int_equal(bench->managers[CID_PFM].count, 3);
    assert_int_equal(bench->managers[CID_PFM].heard[2].event_id, 65535);
    assert_int_equal(bench->managers[CID_SFM].count, 1);
    assert_int_equal(bench->managers[CID_SFM].heard[0].event_id, 0);
    bench_free(bench);
}

TEST(a_reset_forgets_the_events_and_stops_the_timer)
{
    struct event_bench *bench = with_dead_pfm();

    bench_signal(bench->memory, CAUSE_BIST_FAILURE);
    bench_signal(bench->memory, CAUSE_MEDIA_MAINTENANCE);
    rig_run_for(bench->rig, 100 * US);
    flitsim_genz_power_on(bench->memory->component);
    rig_run(bench->rig);

    assert_int_equal(bench->sent->count, 1);
    assert_int_equal(bench->rig->log.all.fates[FATE_RESET], 2);
    assert_int_equal(ue_status(bench), 0);
    bench_free(bench);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_control_write_to_halt_uert_ends_an_event),
        cmocka_unit_test(an_event_is_never_acknowledged),
        cmocka_unit_test(an_event_is_sent_again_when_the_uert_expires_and_not_before),
        cmocka_unit_test(
            a_dead_primary_gets_33_packets_by_alternate_paths_and_the_secondary_the_same_id),
        cmocka_unit_test(without_paths_the_routes_of_the_table_take_turns),
        cmocka_unit_test(a_path_that_is_down_missing_or_not_valid_is_passed_over),
        cmocka_unit_test(an_event_whose_halt_is_lost_is_sent_again_and_then_halted),
        cmocka_unit_test(when_no_manager_answers_all_tracking_is_cleared),
        cmocka_unit_test(an_event_with_no_way_out_is_given_up_in_the_same_time),
        cmocka_unit_test(the_event_id_rises_by_one_and_wraps_after_65535),
        cmocka_unit_test(a_halt_with_no_event_outstanding_does_nothing),
        cmocka_unit_test(after_a_takeover_the_event_goes_to_the_new_primary_at_once_and_in_full),
        cmocka_unit_test(a_secondary_that_becomes_primary_does_not_get_a_second_count),
        cmocka_unit_test(a_manager_in_the_component_itself_gets_its_events_by_no_link),
        cmocka_unit_test(
            conventions_set_the_first_id_the_retransmissions_and_a_new_id_for_the_next_manager),
        cmocka_unit_test(a_reset_forgets_the_events_and_stops_the_timer),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
