/* How CXL.io and CXL.mem share a link, and how the link sleeps (CXL 2.0 chapter 5). */
#include "cxl/link/flex_rig.h"

static void flood_tlps(struct flex *flex, enum direction direction)
{
    flex->ends[direction].tlps.floods = UINT64_MAX;
    flex_send_tlps(flex, direction, 100);
}

static void flood_messages(struct flex *flex, enum channel channel)
{
    flex->messages[channel].floods = UINT64_MAX;
    flex_send_messages(flex, channel, 200);
}

/* Sharing */

TEST(with_both_saturating_they_share_flits_by_their_weights)
{
    static const struct {
        unsigned io, cachemem;
        double io_share;
    } cases[] = { { 0, 0, 0.5 },     { 1, 1, 0.5 },     { 1, 3, 0.25 }, { 3, 1, 0.75 },
                  { 1, 15, 0.0625 }, { 15, 1, 0.9375 }, { 4, 6, 0.4 },  { 15, 15, 0.5 } };
    struct link_config config = rig_config();

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct flex *flex = flex_ready(&config, false);

        for (unsigned direction = 0; direction < DIRECTION_COUNT; direction++) {
            flitsim_port_set_weights(flex->ends[direction].port, cases[i].io, cases[i].cachemem);
            flood_tlps(flex, direction);
            flood_messages(flex, direction == DOWN ? M2S_RWD : S2M_DRS);
        }
        flex_run_for(flex, 10 * US);
        for (unsigned direction = 0; direction < DIRECTION_COUNT; direction++) {
            const struct flit_stats *stats = &flex->ends[direction].port->stats;

            assert_near((double)stats->flits, 10 * US / 1082.0, 0.002);
            assert_near((double)stats->io_flits, cases[i].io_share * (double)stats->flits, 0.005);
            assert_near((double)flitsim_cachemem_flits(stats),
                        (1 - cases[i].io_share) * (double)stats->flits, 0.005);
        }
        flex_free(flex);
    }
}

TEST(one_that_is_out_of_credits_leaves_the_link_to_the_other)
{
    struct link_config config = rig_config();

    for (unsigned io_is_stuck = 0; io_is_stuck < 2; io_is_stuck++) {
        struct flex *flex = flex_ready(&config, false);
        const struct flit_stats *stats = &flex->ends[DOWN].port->stats;
        struct stream *stuck = io_is_stuck ? &flex->ends[DOWN].tlps : &flex->messages[M2S_RWD];

        flitsim_port_set_weights(flex->ends[DOWN].port, io_is_stuck ? 15 : 1, io_is_stuck ? 1 : 15);
        flex->holds_tlps = io_is_stuck;
        flex->rig->holds = !io_is_stuck;
        flood_tlps(flex, DOWN);
        flood_messages(flex, M2S_RWD);
        flex_run_for(flex, 3 * US);
        assert_int_equal(stuck->received, config.credits);
        flitsim_link_clear_stats(flex->link);
        flex_run_for(flex, 5 * US);
        assert_int_equal(stuck->received, config.credits);
        assert_near((double)(io_is_stuck ? flitsim_cachemem_flits(stats) : stats->io_flits),
                    5 * US / 1082.0, 0.02);

        flex_release_tlps(flex);
        if (!io_is_stuck)
            rig_release(flex->rig, M2S_RWD);
        flex_run_for(flex, 1 * US);
        assert_true(stuck->received > config.credits);
        flex_free(flex);
    }
}

/* A write of 256 bytes takes 280 with its header and framing. x16 at 32 GT/s has 63.015 GB/s after
 * its sync headers, and a flit takes 68 bytes of that for 64. */
TEST(writes_reach_the_bandwidth_that_their_framing_allows)
{
    struct link_config config = rig_config();

    for (unsigned pcie = 0; pcie < 2; pcie++) {
        config.ends[1].protocols = pcie ? 0 : ALL_PROTOCOLS;

        struct flex *flex = flex_ready(&config, false);
        double gb_per_s = 63.015 * 256 / 280 * (pcie ? 1 : 64.0 / 68);

        flex->payload_bytes = 256;
        flood_tlps(flex, UP);
        flex_run_for(flex, 20 * US);
        assert_near((double)flex->ends[UP].tlps.received * 256 / 20000, gb_per_s, 0.006);
        flex_free(flex);
    }
}

TEST(a_link_that_has_carried_tlps_goes_back_to_its_fast_timers)
{
    struct link_config config = rig_config();
    struct flex *flex = flex_ready(&config, false);

    assert_false(flex->link->muxed);
    flood_messages(flex, M2S_RWD);
    flex_run_for(flex, 1 * US);
    flex_send_tlps(flex, DOWN, 1);
    assert_true(flex->link->muxed);
    flex_run_for(flex, 1 * US);
    assert_int_equal(flex->ends[DOWN].tlps.received, 1);
    assert_false(flex->link->muxed);
    flex_free(flex);
}

/* ALMPs */

/* Fires timers until that port has sent one. */
static uint32_t next_almp(struct flex *flex, enum direction direction)
{
    const struct wire *wire = &flex->link->wire;
    const uint64_t *count = &flex->ends[direction].port->stats.almp_flits;

    for (uint64_t before = *count; *count == before;) {
        assert_int_not_equal(flitsim_clock_next_ps(&flex->rig->sim.clock), NEVER);
        flitsim_clock_run(&flex->rig->sim.clock, NEVER, 1);
    }

    const struct beat *beat = &wire->beats[(wire->head + wire->length - 1) & wire->mask];
    const uint8_t *bytes = beat->flits[direction].bytes;

    assert_memory_equal(beat->labels[direction].id, "\xCC\xCC", 2);
    assert_memory_equal(bytes, bytes + 4, 12);
    return __builtin_bswap32(flitsim_load_le32(bytes));
}

static struct flex *sleepy_flex(unsigned device_protocols)
{
    struct link_config config = rig_config();

    config.l1_after_ps = 5 * US;
    config.ends[1].protocols = device_protocols;

    struct flex *flex = flex_ready(&config, false);

    flitsim_port_allow_l1(flex->ends[DOWN].port, true);
    flitsim_port_allow_l1(flex->ends[UP].port, true);
    return flex;
}

TEST(the_host_asks_first_and_each_side_answers_the_other)
{
    struct link_config config = rig_config();
    struct flex *flex = flex_new(&config, false);

    assert_int_equal(next_almp(flex, DOWN), 0x00088101);
    assert_int_equal(next_almp(flex, DOWN), 0x00088102);
    assert_int_equal(flex->ends[UP].port->stats.flits, 0);
    assert_int_equal(next_almp(flex, UP), 0x00080101);
    assert_int_equal(next_almp(flex, UP), 0x00088101);
    assert_int_equal(next_almp(flex, UP), 0x00080102);
    assert_int_equal(next_almp(flex, UP), 0x00088102);
    assert_int_equal(flex->ends[DOWN].port->stats.flits, 2);
    assert_int_equal(next_almp(flex, DOWN), 0x00080101);
    assert_int_equal(next_almp(flex, DOWN), 0x00080102);
    flex_free(flex);
}

TEST(after_recovery_the_earlier_states_come_before_any_other_flit)
{
    struct link_config config = rig_config();
    struct flex *flex = flex_ready(&config, false);

    flood_tlps(flex, UP);
    flood_messages(flex, S2M_DRS);
    flex_run_for(flex, 1 * US);
    flitsim_link_retrain(flex->link);
    flex_run_for(flex, 1 * US);
    flitsim_link_clear_stats(flex->link);
    assert_int_equal(next_almp(flex, UP), 0x00080101);
    assert_int_equal(next_almp(flex, UP), 0x00080102);
    flex_run_for(flex, 25 * NS);
    assert_int_equal(flex->ends[UP].port->stats.flits, 2);
    flex_free(flex);
}

TEST(the_device_asks_for_l1_and_traffic_wakes_the_link_through_recovery)
{
    struct flex *flex = sleepy_flex(ALL_PROTOCOLS);
    uint64_t start_ps = flitsim_now(&flex->rig->sim);

    assert_int_equal(next_almp(flex, UP), 0x00088401);
    assert_in_range(flitsim_now(&flex->rig->sim) - start_ps, 5 * US, 5 * US + 6 * NS);
    assert_int_equal(next_almp(flex, UP), 0x00088402);
    assert_int_equal(next_almp(flex, DOWN), 0x00080401);
    assert_int_equal(next_almp(flex, DOWN), 0x00080402);
    assert_int_equal(flitsim_link_state(flex->link), LTSSM_L0);
    rig_settle(flex->rig);
    assert_int_equal(flitsim_link_state(flex->link), LTSSM_L1);
    assert_true(flitsim_port_status(flex->ends[UP].port).up);

    flex_run_for(flex, 1 * MS);
    start_ps = flitsim_now(&flex->rig->sim);
    flex_send_messages(flex, M2S_REQ, 1);
    assert_int_equal(next_almp(flex, DOWN), 0x00080401);
    assert_int_equal(next_almp(flex, DOWN), 0x00080402);
    assert_int_equal(next_almp(flex, DOWN), 0x00088101);
    flex_finish(flex);
    assert_in_range(flex->rig->last_arrival_ps - start_ps, 2 * US + 120 * NS, 2 * US + 250 * NS);
    assert_int_equal(flex->link->stats.l1_entries, 2);
    assert_int_equal(flex->link->stats.retrains, 0);
    assert_in_range(flex->link->stats.l1_ps, 1 * MS, 1 * MS + 6 * NS);
    flex_free(flex);
}

TEST(a_host_refuses_l1_by_silence_and_no_harm_is_done)
{
    struct flex *flex = sleepy_flex(ALL_PROTOCOLS);

    flitsim_port_allow_l1(flex->ends[DOWN].port, false);
    assert_int_equal(next_almp(flex, UP), 0x00088401);
    flex_send_messages(flex, S2M_NDR, 5);
    flex_send_tlps(flex, UP, 5);
    flex_finish(flex);
    assert_int_equal(flex->ends[DOWN].port->stats.almp_flits, 0);
    assert_int_equal(flex->link->stats.l1_entries + flex->link->stats.retrains, 0);
    flex_free(flex);
}

TEST(the_physical_layer_stays_up_while_one_link_layer_is_awake)
{
    struct flex *flex = sleepy_flex(ALL_PROTOCOLS);

    assert_int_equal(next_almp(flex, UP), 0x00088401);
    flex_run_for(flex, 20 * NS);
    flex_send_messages(flex, M2S_REQ, 1);
    assert_int_equal(next_almp(flex, DOWN), 0x00080401);
    flex_run_for(flex, 1 * US);
    assert_int_equal(flitsim_link_state(flex->link), LTSSM_L0);
    flex_send_tlps(flex, DOWN, 1);
    assert_int_equal(next_almp(flex, DOWN), 0x00088101);
    flex_run_for(flex, 200 * NS);
    assert_int_equal(flex->ends[DOWN].tlps.received, 1);
    flex_finish(flex);
    assert_int_equal(flex->link->stats.l1_entries, 1);
    flex_free(flex);
}

TEST(only_perst_leaves_l2)
{
    static const unsigned protocols[] = { ALL_PROTOCOLS, PROTOCOL_IO, 0 };

    for (size_t i = 0; i < 2 * COUNT_OF(protocols); i++) {
        struct flex *flex = sleepy_flex(protocols[i / 2]);

        flex_send_tlps(flex, UP, 20);
        if (i % 2 == 1)
            flex_finish(flex);
        assert_int_equal(flitsim_link_state(flex->link), i % 2 == 1 ? LTSSM_L1 : LTSSM_L0);
        flitsim_port_request_l2(flex->ends[UP].port);
        rig_settle(flex->rig);
        assert_int_equal(flex->ends[UP].port->io->stats.tlps[POSTED], 20);
        flitsim_link_retrain(flex->link);
        flitsim_link_hold(flex->link, HOLD_HOT_RESET, true);
        flitsim_link_hold(flex->link, HOLD_HOT_RESET, false);
        rig_settle(flex->rig);
        assert_int_equal(flitsim_link_state(flex->link), LTSSM_L2);
        assert_int_equal(flex->ends[DOWN].notices[NOTICE_DOWN], 1);
        assert_int_equal(flex->ends[DOWN].notices[NOTICE_SURPRISE_DOWN], 0);

        flitsim_link_hold(flex->link, HOLD_PERST, true);
        flitsim_link_hold(flex->link, HOLD_PERST, false);
        rig_settle(flex->rig);
        assert_true(flitsim_port_status(flex->ends[UP].port).up);
        flex_free(flex);
    }
}

/* One vLSM */

TEST(the_states_from_before_recovery_resolve_as_the_specification_has_it)
{
    /* Reset, Active, Retrain, L1 and L2, sent and received. A vLSM that is left in L1 or L2 sets
     * out for Active through Retrain or Reset. */
    static const enum almp_state states[] = { 0, 1, 11, 4, 8 };
    static const char *const results[] = { "ra??r", "aaatr", "?att?", "?ttt?", "rr??r" };

    for (size_t sent = 0; sent < COUNT_OF(states); sent++) {
        for (size_t received = 0; received < COUNT_OF(states); received++) {
            struct vlsm vlsm = { PHASE_SYNCING, states[sent], VLSM_ACTIVE };
            char result = results[sent][received];
            unsigned actions =
                flitsim_vlsm_hear(&vlsm, flitsim_almp(VLSM_IO, false, states[received]), false);

            if (result == '?') {
                assert_int_equal(actions, FORCE_RECOVERY);
                continue;
            }
            assert_int_equal(actions, result == 'a' ? ACTIVATE : SEND_REQUEST);
            assert_int_equal(vlsm.state, result == 'a' ? 1 : (result == 't' ? 11 : 0));
        }
    }
}

TEST(an_almp_out_of_place_forces_recovery)
{
    static const struct {
        enum vlsm_phase phase;
        bool request;
        enum almp_state about;
    } cases[] = {
        { PHASE_SYNCING, true, VLSM_ACTIVE }, { PHASE_RUNNING, false, VLSM_ACTIVE },
        { PHASE_RUNNING, false, VLSM_L1_0 },  { PHASE_ASKING, true, VLSM_L1_0 },
        { PHASE_ANSWERED, false, VLSM_L2 },   { PHASE_RUNNING, true, VLSM_RETRAIN },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct vlsm vlsm = { cases[i].phase, VLSM_ACTIVE, VLSM_ACTIVE };
        uint64_t almp = flitsim_almp(VLSM_CACHEMEM, cases[i].request, cases[i].about);

        assert_int_equal(flitsim_vlsm_hear(&vlsm, almp, true), FORCE_RECOVERY);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_both_saturating_they_share_flits_by_their_weights),
        cmocka_unit_test(one_that_is_out_of_credits_leaves_the_link_to_the_other),
        cmocka_unit_test(writes_reach_the_bandwidth_that_their_framing_allows),
        cmocka_unit_test(a_link_that_has_carried_tlps_goes_back_to_its_fast_timers),
        cmocka_unit_test(the_host_asks_first_and_each_side_answers_the_other),
        cmocka_unit_test(after_recovery_the_earlier_states_come_before_any_other_flit),
        cmocka_unit_test(the_device_asks_for_l1_and_traffic_wakes_the_link_through_recovery),
        cmocka_unit_test(a_host_refuses_l1_by_silence_and_no_harm_is_done),
        cmocka_unit_test(the_physical_layer_stays_up_while_one_link_layer_is_awake),
        cmocka_unit_test(only_perst_leaves_l2),
        cmocka_unit_test(the_states_from_before_recovery_resolve_as_the_specification_has_it),
        cmocka_unit_test(an_almp_out_of_place_forces_recovery),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
