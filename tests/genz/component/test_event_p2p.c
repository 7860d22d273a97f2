/* Events on point-to-point links. */
#include "genz/component/event_bench.h"

struct pair {
    struct genz_rig *rig;
    struct rig_part *requester;
    struct rig_part *memory;
    struct rig_tap *sent; /* the memory's events */
};

static struct pair pair_of(enum genz_opclasses opclasses, size_t links)
{
    struct pair pair = { .rig = rig_new() };

    pair.requester = rig_add(pair.rig, "requester", GENZ_CLASS_PROCESSOR);
    pair.memory = rig_add(pair.rig, "memory", GENZ_CLASS_MEMORY);
    pair.requester->config.retransmissions = 0;
    for (size_t i = 0; i < links; i++)
        rig_connect(pair.requester, pair.memory)->config.opclasses = opclasses;
    rig_build(pair.rig);
    pair.sent = bench_tap_events(pair.memory);
    return pair;
}

static void pair_free(struct pair pair)
{
    assert_int_equal(pair.rig->sim.violation_count, 0);
    rig_free(pair.rig);
}

TEST(an_event_has_a_subset_of_the_fields_and_the_requester_halts_it)
{
    for (enum genz_opclasses opclasses = GENZ_P2P_CORE; opclasses <= GENZ_P2P_VENDOR; opclasses++) {
        struct pair pair = pair_of(opclasses, 2);
        struct genz_occurrence what = { CAUSE_MALICIOUS_PACKET, 1, 0x3004, 0, 77 };
        const struct genz_fields *fields = &pair.sent->seen[0].fields;

        assert_int_equal(rig_peek(pair.memory, 0, CORE_C_STATE), C_UP);
        flitsim_genz_signal(pair.memory->component, &what);
        rig_run(pair.rig);

        assert_int_equal(pair.sent->count, 1);
        assert_int_equal(fields->opclasses, opclasses);
        assert_int_equal(fields->event, 0x02);
        assert_int_equal(fields->event_id, 1);
        assert_int_equal(fields->interface, 1);
        assert_int_equal(fields->es, 77);
        assert_false(fields->cv || fields->sv || fields->gc);
        assert_int_equal(fields->scid | fields->dcid | fields->rc_cid | fields->rc_sid, 0);
        assert_int_equal(pair.memory->component->stats.control_writes, 1);
        assert_int_equal(pair.rig->log.lives[0]->fate, FATE_HALTED);
        pair_free(pair);
    }
}

TEST(every_cause_is_reported_from_reset)
{
    struct pair pair = pair_of(GENZ_P2P_CORE, 1);

    for (enum genz_cause cause = 0; cause < CAUSE_COUNT; cause++) {
        struct genz_occurrence what = { cause, 0, GENZ_NO_GCID, REASON_AKEY, 0 };

        flitsim_genz_signal(pair.memory->component, &what);
        rig_run(pair.rig);
    }
    assert_int_equal(pair.rig->log.all.fates[FATE_HALTED], CAUSE_COUNT);
    assert_int_equal(pair.requester->component->events.p2p_events_taken, CAUSE_COUNT);
    pair_free(pair);
}

TEST(the_links_take_turns_until_the_event_is_given_up)
{
    struct pair pair = pair_of(GENZ_P2P_COHERENCY, 3);

    rig_tap_inbound(pair.requester)->to_lose = UINT64_MAX;
    bench_signal(pair.memory, CAUSE_BIST_FAILURE);
    rig_run(pair.rig);

    assert_int_equal(pair.sent->count, 33);
    for (size_t i = 0; i < 33; i++)
        assert_int_equal(pair.sent->seen[i].interface, i % 3);
    assert_int_equal(pair.rig->log.lives[0]->fate, FATE_ABANDONED);
    pair_free(pair);
}

TEST(a_lost_halt_is_repaired)
{
    struct pair pair = pair_of(GENZ_P2P_CORE, 1);

    rig_tap_inbound(pair.memory)->to_lose = 1;
    bench_signal(pair.memory, CAUSE_BIST_FAILURE);
    rig_run(pair.rig);
    assert_int_equal(pair.sent->count, 2);
    assert_int_equal(pair.rig->log.lives[0]->fate, FATE_HALTED);
    pair_free(pair);
}

TEST(an_event_that_comes_before_the_last_halt_is_acknowledged_is_halted_afterwards)
{
    struct pair pair = pair_of(GENZ_P2P_CORE, 1);

    rig_poke(pair.memory, 0, CORE_UERT, 10);
    bench_signal(pair.memory, CAUSE_BIST_FAILURE);
    bench_signal(pair.memory, CAUSE_MEDIA_MAINTENANCE);
    rig_run_for(pair.rig, NS);
    rig_tap_outbound(pair.memory)->to_lose = 1;
    rig_run(pair.rig);
    assert_int_equal(pair.sent->count, 2);
    assert_int_equal(pair.rig->log.all.fates[FATE_HALTED], 2);
    pair_free(pair);
}

TEST(the_failure_of_the_only_link_is_reported_once_it_is_back)
{
    struct pair pair = pair_of(GENZ_P2P_CORE, 1);
    const struct genz_event_counts *counts = &pair.memory->component->events.counts;

    flitsim_genz_link_set_fault(pair.rig->links[0]->link, FAULT_CUT, true);
    rig_run_for(pair.rig, 2 * MS + US);
    assert_int_equal(counts->fates[FATE_OPEN], 1);
    flitsim_genz_link_set_fault(pair.rig->links[0]->link, FAULT_CUT, false);
    assert_int_equal(rig_peek(pair.memory, rig_interface(pair.memory, 0), IFACE_I_STATE), I_UP);
    rig_run(pair.rig);
    assert_int_equal(counts->fates[FATE_HALTED], 2);
    pair_free(pair);
}

TEST(a_requester_sends_no_events_to_its_memory)
{
    struct pair pair = pair_of(GENZ_P2P_CORE, 1);
    struct rig_tap *sent = rig_tap_outbound(pair.requester);

    bench_signal(pair.requester, CAUSE_EXCESSIVE_RNR);
    rig_run(pair.rig);
    assert_int_equal(sent->count, 0);
    assert_int_equal(pair.rig->log.all.fates[FATE_UNREPORTED], 1);
    pair_free(pair);
}

TEST(with_both_kinds_of_link_the_peer_comes_after_the_managers_of_the_fabric)
{
    struct event_bench *bench = bench_new();
    struct rig_part *peer = rig_add(bench->rig, "peer", GENZ_CLASS_PROCESSOR);

    rig_connect(peer, bench->memory)->config.opclasses = GENZ_P2P_CORE;
    bench_start(bench);
    bench->managers[CID_PFM].dead = bench->managers[CID_SFM].dead = true;
    bench_signal(bench->memory, CAUSE_BIST_FAILURE);
    rig_run(bench->rig);

    assert_int_equal(bench->sent->count, 67);
    assert_int_equal(bench->sent->seen[66].interface, 2);
    assert_int_equal(bench->rig->log.lives[0]->fate, FATE_HALTED);

    flitsim_genz_power_on(bench->memory->component);
    assert_int_equal(rig_peek(bench->memory, 0, CORE_C_STATE), C_CFG);
    bench_free(bench);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_event_has_a_subset_of_the_fields_and_the_requester_halts_it),
        cmocka_unit_test(every_cause_is_reported_from_reset),
        cmocka_unit_test(the_links_take_turns_until_the_event_is_given_up),
        cmocka_unit_test(a_lost_halt_is_repaired),
        cmocka_unit_test(
            an_event_that_comes_before_the_last_halt_is_acknowledged_is_halted_afterwards),
        cmocka_unit_test(the_failure_of_the_only_link_is_reported_once_it_is_back),
        cmocka_unit_test(a_requester_sends_no_events_to_its_memory),
        cmocka_unit_test(with_both_kinds_of_link_the_peer_comes_after_the_managers_of_the_fabric),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
