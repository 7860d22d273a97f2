/* The states of components and interfaces, and the events that come of them. */
#include "genz/component/event_bench.h"

static uint64_t i_state(const struct rig_part *part, size_t interface)
{
    return rig_peek(part, rig_interface(part, interface), IFACE_I_STATE);
}

static void undergo(struct event_bench *bench, enum genz_cause cause)
{
    struct genz_occurrence what = flitsim_genz_occurrence(cause);

    flitsim_genz_undergo(bench->memory->component, &what);
    rig_run(bench->rig);
}

/* Whether a load is answered with that Reason. */
static bool load_gets(struct event_bench *bench, unsigned reason)
{
    const uint64_t *received = bench->requester->component->requests.stats.reasons_received;
    uint64_t before = received[reason];

    rig_load(bench->requester, 0);
    rig_run(bench->rig);
    return received[reason] > before;
}

/* How many events like that the PFM has heard. */
static size_t heard(const struct event_bench *bench, unsigned scid, unsigned code, uint32_t es)
{
    const struct listener *pfm = &bench->managers[CID_PFM];
    size_t count = 0;

    for (size_t i = 0; i < pfm->count; i++)
        count +=
            pfm->heard[i].scid == scid && pfm->heard[i].event == code && pfm->heard[i].es == es;
    return count;
}

TEST(component_enable_leads_from_c_cfg_to_c_up_and_only_a_reset_leads_back)
{
    struct event_bench *bench = bench_new();

    rig_build(bench->rig);
    assert_int_equal(rig_peek(bench->memory, 0, CORE_C_STATE), 1);
    rig_poke(bench->memory, 0, CORE_ENABLE, 1);
    assert_int_equal(rig_peek(bench->memory, 0, CORE_C_STATE), 2);
    rig_poke(bench->memory, 0, CORE_ENABLE, 0);
    assert_int_equal(rig_peek(bench->memory, 0, CORE_C_STATE), 2);
    assert_int_equal(rig_peek(bench->memory, 0, CORE_ENABLE), 1);
    flitsim_genz_power_on(bench->memory->component);
    assert_int_equal(rig_peek(bench->memory, 0, CORE_C_STATE), 1);
    bench_free(bench);
}

TEST(an_interface_is_up_while_it_is_enabled_and_never_without_a_link)
{
    struct event_bench *bench = bench_new();

    bench->memory->config.interface_count++;
    rig_build(bench->rig);
    assert_int_equal(i_state(bench->memory, 1), 1);
    rig_poke(bench->memory, rig_interface(bench->memory, 1), IFACE_ENABLE, 1);
    rig_poke(bench->memory, rig_interface(bench->memory, 2), IFACE_ENABLE, 1);
    assert_int_equal(i_state(bench->memory, 0), 1);
    assert_int_equal(i_state(bench->memory, 1), 2);
    assert_int_equal(i_state(bench->memory, 2), 0);
    rig_poke(bench->memory, rig_interface(bench->memory, 1), IFACE_ENABLE, 0);
    assert_int_equal(i_state(bench->memory, 1), 1);
    bench_free(bench);
}

TEST(a_link_that_fails_is_an_interface_error_and_one_that_comes_up_a_new_peer)
{
    struct event_bench *bench = bench_running();
    const struct listener *pfm = &bench->managers[CID_PFM];

    flitsim_genz_link_set_fault(bench->links[1]->link, FAULT_CUT, true);
    rig_run(bench->rig);
    assert_int_equal(i_state(bench->memory, 1), I_DOWN);
    assert_int_equal(heard(bench, CID_MEMORY, 0x03, 5), 1);

    flitsim_genz_link_set_fault(bench->links[1]->link, FAULT_CUT, false);
    rig_run(bench->rig);
    assert_int_equal(i_state(bench->memory, 1), I_CFG);
    assert_int_equal(heard(bench, CID_MEMORY, 0x09, 0), 1);

    assert_int_equal(pfm->count, 2);
    assert_true(pfm->heard[0].iv && pfm->heard[1].iv);
    assert_int_equal(pfm->heard[0].interface & pfm->heard[1].interface, 1);
    bench_free(bench);
}

TEST(a_fatal_media_error_contains_the_component_until_a_manager_clears_that)
{
    struct event_bench *bench = bench_running();

    flitsim_genz_memory_spoil(bench->memory->memory, LINE_BYTES, REASON_FATAL_MEDIA);
    rig_load(bench->requester, LINE_BYTES);
    rig_run(bench->rig);
    assert_int_equal(heard(bench, CID_MEMORY, 0x0D, 0), 1);
    assert_int_equal(heard(bench, CID_MEMORY, 0x04, 0), 1);
    assert_true(load_gets(bench, REASON_CONTAINMENT));

    rig_poke(bench->memory, 0, CORE_CONTAINED, 1);
    assert_false(load_gets(bench, REASON_CONTAINMENT));
    assert_int_equal(bench->memory->memory->stats.reads, 2);
    bench_free(bench);
}

TEST(fatal_errors_contain_a_component_and_that_is_signalled_once)
{
    static const enum genz_cause causes[] = { CAUSE_FATAL_ERROR, CAUSE_FATAL_MEDIA_ERROR,
                                              CAUSE_CONTAINMENT };

    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        struct event_bench *bench = bench_running();

        undergo(bench, CAUSE_NON_FATAL_ERROR);
        assert_int_equal(rig_peek(bench->memory, 0, CORE_CONTAINED), 0);
        undergo(bench, causes[i]);
        assert_int_equal(rig_peek(bench->memory, 0, CORE_CONTAINED), 1);
        undergo(bench, CAUSE_FATAL_ERROR);
        assert_int_equal(heard(bench, CID_MEMORY, 0x04, 0), 1);
        bench_free(bench);
    }
}

TEST(a_thermal_shutdown_or_a_power_off_stops_data_requests_until_power_is_restored)
{
    static const enum genz_cause causes[] = { CAUSE_THERMAL_SHUTDOWN, CAUSE_POWER_OFF };
    static const unsigned codes[] = { 0x11, 0x19 };

    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        struct event_bench *bench = bench_running();

        undergo(bench, causes[i]);
        assert_int_equal(heard(bench, CID_MEMORY, codes[i], 0), 1);
        undergo(bench, CAUSE_THROTTLING_ENDED);
        undergo(bench, CAUSE_LOW_POWER_EXIT);
        assert_true(load_gets(bench, REASON_POWERING_OFF));

        undergo(bench, CAUSE_POWER_RESTORED);
        assert_int_equal(heard(bench, CID_MEMORY, 0x1A, 0), 1);
        assert_false(load_gets(bench, REASON_POWERING_OFF));
        assert_int_equal(bench->memory->memory->stats.reads, 1);
        bench_free(bench);
    }
}

TEST(throttling_shows_in_the_thermal_status)
{
    struct event_bench *bench = bench_running();

    undergo(bench, CAUSE_THROTTLING_BEGAN);
    assert_int_equal(rig_peek(bench->memory, 0, CORE_THERMAL_STATUS), 2);
    undergo(bench, CAUSE_THROTTLING_ENDED);
    assert_int_equal(rig_peek(bench->memory, 0, CORE_THERMAL_STATUS), 0);
    bench_free(bench);
}

TEST(in_low_power_requests_wait_and_the_peers_tell_of_entry_and_exit)
{
    struct event_bench *bench = bench_running();

    bench_manage(bench->relay, CID_PFM);
    undergo(bench, CAUSE_LOW_POWER_ENTRY);
    assert_int_equal(rig_peek(bench->memory, 0, CORE_C_STATE), 3);
    assert_int_equal(heard(bench, CID_MEMORY, 0x16, 0), 1);
    assert_int_equal(heard(bench, CID_SWITCH, 0x17, 1), 2);

    struct rig_access *load = rig_load(bench->requester, 0);
    rig_run_for(bench->rig, 20 * US);
    assert_int_equal(load->done_ps, NEVER);
    undergo(bench, CAUSE_LOW_POWER_EXIT);
    assert_int_not_equal(load->done_ps, NEVER);
    assert_int_equal(heard(bench, CID_MEMORY, 0x16, 1), 1);
    assert_int_equal(heard(bench, CID_SWITCH, 0x12, 1), 2);
    bench_free(bench);
}

TEST(the_peers_of_a_removed_component_tell_of_it_and_it_says_nothing_itself)
{
    struct event_bench *bench = bench_running();
    const struct listener *pfm = &bench->managers[CID_PFM];

    bench_manage(bench->relay, CID_PFM);
    bench_manage(bench->requester, CID_PFM);
    bench_signal(bench->requester, CAUSE_BIST_FAILURE);
    flitsim_genz_set_absent(bench->requester->component, true);
    flitsim_genz_set_absent(bench->requester->component, true);
    bench_signal(bench->requester, CAUSE_BIST_FAILURE);
    rig_run(bench->rig);

    assert_int_equal(pfm->count, 2);
    assert_int_equal(heard(bench, CID_SWITCH, 0x03, 5), 1);
    assert_int_equal(heard(bench, CID_SWITCH, 0x28, 1), 1);
    assert_int_equal(pfm->heard[1].interface, 2);
    assert_int_equal(pfm->heard[1].rc_cid, CID_REQUESTER);
    assert_int_equal(bench->requester->component->events.counts.raised, 1);
    assert_int_equal(bench->requester->component->events.counts.fates[FATE_RESET], 1);
    bench_free(bench);
}

TEST(an_inserted_component_is_a_new_peer_and_comes_back_unconfigured)
{
    struct event_bench *bench = bench_running();

    flitsim_genz_set_absent(bench->memory->component, true);
    bench_manage(bench->relay, CID_PFM);
    flitsim_genz_link_set_fault(bench->links[1]->link, FAULT_CUT, true);
    flitsim_genz_set_absent(bench->memory->component, false);
    rig_run(bench->rig);

    assert_int_equal(heard(bench, CID_SWITCH, 0x09, 0), 1);
    assert_int_equal(heard(bench, CID_SWITCH, 0x28, 0), 2);
    assert_int_equal(rig_peek(bench->memory, 0, CORE_C_STATE), C_CFG);
    assert_int_equal(flitsim_genz_own_gcid(bench->memory->component), GENZ_NO_GCID);
    assert_int_equal(i_state(bench->memory, 0), I_CFG);
    assert_int_equal(i_state(bench->memory, 1), I_DOWN);
    bench_free(bench);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(component_enable_leads_from_c_cfg_to_c_up_and_only_a_reset_leads_back),
        cmocka_unit_test(an_interface_is_up_while_it_is_enabled_and_never_without_a_link),
        cmocka_unit_test(a_link_that_fails_is_an_interface_error_and_one_that_comes_up_a_new_peer),
        cmocka_unit_test(a_fatal_media_error_contains_the_component_until_a_manager_clears_that),
        cmocka_unit_test(fatal_errors_contain_a_component_and_that_is_signalled_once),
        cmocka_unit_test(
            a_thermal_shutdown_or_a_power_off_stops_data_requests_until_power_is_restored),
        cmocka_unit_test(throttling_shows_in_the_thermal_status),
        cmocka_unit_test(in_low_power_requests_wait_and_the_peers_tell_of_entry_and_exit),
        cmocka_unit_test(the_peers_of_a_removed_component_tell_of_it_and_it_says_nothing_itself),
        cmocka_unit_test(an_inserted_component_is_a_new_peer_and_comes_back_unconfigured),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
