/* Errors in flits and protocol IDs, viral, failure; and all that can befall a link, at random. */
#include "cxl/link/flex_rig.h"

TEST(protocol_ids_have_the_known_codes_and_verdicts)
{
    static const struct {
        uint8_t id[PROTOCOL_ID_BYTES];
        bool has_cachemem;
        enum id_verdict verdict;
        enum flit_protocol protocol;
    } cases[] = {
        { { 0xFF, 0xFF }, true, ID_GOOD, FLIT_OF_IO },
        { { 0xD2, 0xD2 }, true, ID_GOOD, FLIT_OF_IO },
        { { 0x55, 0x55 }, true, ID_GOOD, FLIT_OF_CACHEMEM },
        { { 0x87, 0x87 }, true, ID_GOOD, FLIT_OF_CACHEMEM },
        { { 0x99, 0x99 }, true, ID_GOOD, FLIT_OF_NULL },
        { { 0x4B, 0x4B }, true, ID_GOOD, FLIT_OF_NULL },
        { { 0xCC, 0xCC }, true, ID_GOOD, FLIT_OF_ALMP },
        { { 0x1E, 0x1E }, true, ID_GOOD, FLIT_OF_ALMP },
        { { 0x54, 0x55 }, true, ID_CORRECTED, FLIT_OF_CACHEMEM },
        { { 0xD2, 0x00 }, false, ID_CORRECTED, FLIT_OF_IO },
        { { 0x54, 0x54 }, true, ID_UNCORRECTABLE, FLIT_PROTOCOLS },
        { { 0x54, 0x57 }, true, ID_UNCORRECTABLE, FLIT_PROTOCOLS },
        { { 0xFF, 0x55 }, true, ID_UNCORRECTABLE, FLIT_PROTOCOLS },
        { { 0xFF, 0xD2 }, true, ID_UNCORRECTABLE, FLIT_PROTOCOLS },
        { { 0x55, 0x55 }, false, ID_UNEXPECTED, FLIT_OF_CACHEMEM },
        { { 0x54, 0x55 }, false, ID_UNEXPECTED, FLIT_OF_CACHEMEM },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        enum flit_protocol protocol = FLIT_PROTOCOLS;

        assert_int_equal(flitsim_protocol_id_read(cases[i].id, cases[i].has_cachemem, &protocol),
                         cases[i].verdict);
        assert_int_equal(protocol, cases[i].protocol);
        if (cases[i].verdict == ID_GOOD)
            assert_int_equal(flitsim_protocol_id(protocol, i % 2), cases[i].id[0]);
    }
}

static void load(struct flex *flex)
{
    flex_send_tlps(flex, DOWN, 40);
    flex_send_messages(flex, M2S_RWD, 100);
    flex_send_messages(flex, S2M_DRS, 100);
}

TEST(each_fault_is_noticed_at_the_far_end_and_repaired)
{
    static const struct {
        enum link_fault fault;
        unsigned protocols;
        enum port_notice notice;
        uint64_t retrains;
    } cases[] = {
        { BAD_CRC, ALL_PROTOCOLS, NOTICE_CRC_ERROR, 0 },
        { BAD_ID_BYTE, ALL_PROTOCOLS, NOTICE_ID_CORRECTED, 0 },
        { BAD_ID, ALL_PROTOCOLS, NOTICE_ID_UNCORRECTABLE, 1 },
        { UNEXPECTED_ID, PROTOCOL_IO, NOTICE_ID_UNEXPECTED, 1 },
    };
    struct link_config config = rig_config();

    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        config.ends[0].protocols = cases[i / 2].protocols;

        struct flex *flex = flex_ready(&config, i % 2);

        load(flex);
        flex_run_for(flex, 50 * NS);
        flitsim_port_inject(flex->ends[DOWN].port, cases[i / 2].fault, 1);
        flex_finish(flex);
        for (unsigned notice = NOTICE_DOWN; notice < NOTICES; notice++) {
            assert_int_equal(flex->ends[UP].notices[notice], notice == cases[i / 2].notice);
            assert_int_equal(flex->ends[DOWN].notices[notice], 0);
        }
        assert_int_equal(flex->link->stats.retrains, cases[i / 2].retrains);
        flex_free(flex);
    }
}

/* Whether the ARB/MUX is in charge or not. */
TEST(random_errors_strike_the_16_bits_of_an_id_as_they_do_the_528_of_a_flit)
{
    struct link_config config = rig_config();

    config.bit_error_rate = 1e-4;
    config.port_latency_ps = 0;

    struct flex *flex = flex_ready(&config, false);
    const struct flit_stats *stats = &flex->ends[DOWN].port->stats;

    memset(flex->ends[UP].notices, 0, sizeof(flex->ends[UP].notices));
    flex->messages[M2S_RWD].floods = UINT64_MAX;
    flex_send_messages(flex, M2S_RWD, 100);
    flex_run_for(flex, 300 * US);
    assert_near((double)stats->id_errors, 16 * 1e-4 * (double)stats->flits, 0.2);
    assert_int_equal(flex->ends[UP].notices[NOTICE_ID_CORRECTED] +
                         flex->ends[UP].notices[NOTICE_ID_UNCORRECTABLE],
                     stats->id_errors);
    flex_free(flex);
}

TEST(a_bad_lcrc_brings_a_replay_and_a_bad_almp_a_retrain)
{
    struct link_config config = rig_config();
    struct flex *flex = flex_ready(&config, false);
    struct port *host = flex->ends[DOWN].port;

    flitsim_port_inject(host, BAD_LCRC, 1);
    load(flex);
    flex_finish(flex);
    assert_int_equal(host->io->stats.crc_errors, 1);
    assert_true(host->io->stats.replayed_tlps > 0);
    assert_int_equal(flex->link->stats.retrains, 0);

    flitsim_port_inject(host, BAD_ALMP, 1);
    flitsim_link_retrain(flex->link);
    load(flex);
    flex_finish(flex);
    assert_int_equal(flex->link->stats.retrains, 2);
    flex_free(flex);
}

TEST(viral_arrives_once_ahead_of_all_later_messages_until_the_link_goes_down)
{
    struct link_config config = rig_config();

    for (unsigned i = 0; i < 200; i++) {
        struct flex *flex = flex_ready(&config, i % 2);

        flex_send_messages(flex, S2M_DRS, i % 50);
        flitsim_port_inject(flex->ends[UP].port, BAD_CRC, i % 3 == 0);
        flex_run_for(flex, i * NS);
        flitsim_port_go_viral(flex->ends[UP].port, ALL_VIRAL);
        flex_send_messages(flex, S2M_DRS, i % 5);
        flex_finish(flex);
        flitsim_link_retrain(flex->link);
        flex_finish(flex);
        assert_int_equal(flex->ends[DOWN].notices[NOTICE_VIRAL], 1);
        assert_in_range(flex->ends[DOWN].messages_at_viral, 0, i % 50);

        flitsim_link_hold(flex->link, HOLD_HOT_RESET, true);
        flitsim_link_hold(flex->link, HOLD_HOT_RESET, false);
        flex_finish(flex);
        flitsim_link_retrain(flex->link);
        flex_finish(flex);
        assert_int_equal(flex->ends[DOWN].notices[NOTICE_VIRAL], 1);
        assert_int_equal(flex->ends[UP].notices[NOTICE_VIRAL], 0);
        flex_free(flex);
    }
}

TEST(errors_without_end_fail_the_link_until_it_is_mended)
{
    static const struct {
        enum link_fault fault;
        const char *words;
    } cases[] = { { BAD_CRC, "in 10 retrains of 10 retries" },
                  { BAD_ID, "nothing got across between host and device in 1000 retrains" },
                  { BAD_LCRC, "nothing got across" } };
    struct link_config config = rig_config();

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct flex *flex = flex_ready(&config, false);
        const uint64_t *notices = flex->ends[UP].notices;

        flitsim_port_inject(flex->ends[DOWN].port, cases[i].fault, UINT64_MAX);
        flex_send_tlps(flex, DOWN, 1);
        flex_send_messages(flex, M2S_REQ, 1);
        rig_settle(flex->rig);
        assert_violation(&flex->rig->sim, "link", cases[i].words);
        assert_int_equal(flex->ends[DOWN].notices[NOTICE_SURPRISE_DOWN], 1);
        if (cases[i].fault == BAD_CRC)
            assert_true(notices[NOTICE_RETRY_THRESHOLD] == 10 &&
                        notices[NOTICE_REINIT_THRESHOLD] == 1);

        flex->rig->sim.violation_count = 0;
        flitsim_link_mend(flex->link);
        rig_settle(flex->rig);
        load(flex);
        flex_finish(flex);
        assert_int_equal(flex->ends[DOWN].tlps.sent, 41);
        flex_free(flex);
    }
}

/* At random */

#define SEEDS 200U

static void disturb(struct flex *flex, struct random *random, bool cuts)
{
    struct link *link = flex->link;
    struct port *port = &link->ports[flitsim_random_below(random, DIRECTION_COUNT)];
    uint64_t dice = flitsim_random_below(random, 1000);

    switch (flitsim_random_below(random, cuts ? 9 : 6)) {
    case 0:
        flitsim_link_retrain(link);
        break;
    case 1:
        flitsim_link_degrade(link, 4U << dice % 3, UINT64_C(16000000000) << dice % 2);
        break;
    case 2:
        flitsim_port_allow_l1(port, dice % 4 != 0);
        break;
    case 3:
        flitsim_port_set_weights(port, dice % 16, dice / 16 % 16);
        break;
    case 4:
    case 5:
        flitsim_port_inject(port, dice % LINK_FAULTS, 1 + dice / 500);
        break;
    case 6:
        flitsim_port_request_l2(&link->ports[UP]);
        break;
    default:
        flitsim_link_hold(link, 1U << dice % 4, true);
        flex_run_for(flex, dice / 4 % 2 * dice * NS);
        flitsim_link_hold(link, 1U << dice % 4, false);
        break;
    }
}

static struct link_config random_config(struct random *random)
{
    static const unsigned protocols[] = { ALL_PROTOCOLS, ALL_PROTOCOLS, ALL_PROTOCOLS, PROTOCOL_IO,
                                          0 };
    struct link_config config = rig_config();

    config.ends[1].protocols = protocols[flitsim_random_below(random, COUNT_OF(protocols))];
    config.credits = 1U << flitsim_random_below(random, 8);
    config.retry_buffer = 22 + flitsim_random_below(random, 3) * 50;
    config.port_latency_ps = flitsim_random_below(random, 2) * 25 * NS;
    config.train_time_ps = flitsim_random_below(random, 700 * NS);
    config.retrain_time_ps = flitsim_random_below(random, 100 * NS);
    config.l1_after_ps = flitsim_random_below(random, 3) * flitsim_random_below(random, 40 * NS);
    config.bit_error_rate = flitsim_random_below(random, 4) == 0 ? 1e-5 : 0;
    return config;
}

struct outcome {
    uint64_t digest;
    struct link_stats stats;
};

static struct outcome run_at_random(uint64_t seed, bool bytes)
{
    struct random random = { seed };
    struct link_config config = random_config(&random);
    struct flex *flex = flex_new(&config, bytes);
    bool cuts = seed % 2 == 1;

    flitsim_port_allow_l1(flex->ends[DOWN].port, true);
    flitsim_port_allow_l1(flex->ends[UP].port, true);
    for (unsigned step = 0; step < 150; step++) {
        uint64_t dice = flitsim_random_below(&random, 30);
        uint64_t count = 1 + flitsim_random_below(&random, 8);

        if (dice < CHANNEL_COUNT && config.ends[1].protocols == ALL_PROTOCOLS)
            flex_send_messages(flex, (enum channel)dice, count);
        else if (dice < CHANNEL_COUNT + 6)
            flex_send_tlps(flex, dice % 2, count);
        else if (dice < CHANNEL_COUNT + 12)
            disturb(flex, &random, cuts);
        flex_run_for(flex, flitsim_random_below(&random, dice % 5 == 0 ? 1500 * NS : 60 * NS));
    }
    flex_finish(flex);
    assert_true(cuts || flex->ends[UP].notices[NOTICE_DOWN] == 0);
    assert_true(flex->link->trained || (cuts && flitsim_link_state(flex->link) == LTSSM_L2));

    struct outcome outcome = { flex->digest,
                               flitsim_link_stats(flex->link, flitsim_now(&flex->rig->sim)) };

    assert_true(outcome.stats.l0_slots >= flex->ends[UP].port->stats.flits);
    flex_free(flex);
    return outcome;
}

TEST(while_the_link_stays_up_nothing_is_lost_repeated_or_reordered_on_bytes_or_not)
{
    struct link_stats total = { 0 };

    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct outcome outcome = run_at_random(seed, false);

        assert_int_equal(run_at_random(seed, true).digest, outcome.digest);
        total.retrains += outcome.stats.retrains;
        total.l1_entries += outcome.stats.l1_entries;
        total.downs += outcome.stats.downs;
    }
    assert_true(total.retrains > SEEDS && total.l1_entries > SEEDS && total.downs > SEEDS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(protocol_ids_have_the_known_codes_and_verdicts),
        cmocka_unit_test(each_fault_is_noticed_at_the_far_end_and_repaired),
        cmocka_unit_test(random_errors_strike_the_16_bits_of_an_id_as_they_do_the_528_of_a_flit),
        cmocka_unit_test(a_bad_lcrc_brings_a_replay_and_a_bad_almp_a_retrain),
        cmocka_unit_test(viral_arrives_once_ahead_of_all_later_messages_until_the_link_goes_down),
        cmocka_unit_test(errors_without_end_fail_the_link_until_it_is_mended),
        cmocka_unit_test(
            while_the_link_stays_up_nothing_is_lost_repeated_or_reordered_on_bytes_or_not),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
