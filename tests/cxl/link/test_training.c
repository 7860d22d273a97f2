/* What a link trains to, how it goes down, and how it comes back (CXL 2.0 section 6.3). */
#include "cxl/link/flex_rig.h"

#define PCIE 0U
#define I PROTOCOL_IO
#define IC (PROTOCOL_IO | PROTOCOL_CACHE)
#define IM (PROTOCOL_IO | PROTOCOL_MEM)
#define ICM ALL_PROTOCOLS

#define GT_PER_S UINT64_C(1000000000)

static const unsigned offers[] = { PCIE, I, IC, IM, ICM };

/* By the host's offer, then the device's. */
static const unsigned modes[COUNT_OF(offers)][COUNT_OF(offers)] = {
    /* clang-format off */
    { PCIE, PCIE, PCIE, PCIE, PCIE },
    { PCIE, I,    I,    I,    I },
    { PCIE, I,    IC,   I,    IC },
    { PCIE, I,    I,    IM,   IM },
    { PCIE, I,    IC,   IM,   ICM },
    /* clang-format on */
};

static const enum cxl_version versions[2][2] = {
    [CXL_1_1] = { [CXL_1_1] = CXL_1_1, [CXL_2_0] = CXL_1_1 },
    [CXL_2_0] = { [CXL_1_1] = CXL_1_1, [CXL_2_0] = CXL_2_0 },
};

static void check_pairing(const struct link_config *config, struct abilities mode)
{
    struct flex *flex = flex_new(config, false);
    struct rig *rig = flex->rig;

    rig_settle(rig);
    for (struct flex_end *end = flex->ends; end < flex->ends + DIRECTION_COUNT; end++) {
        struct port_status status = flitsim_port_status(end->port);

        assert_true(status.up && !status.training);
        assert_int_equal(end->notices[NOTICE_UP], 1);
        assert_int_equal(status.mode.protocols, mode.protocols);
        assert_true(mode.protocols == PCIE || status.mode.version == mode.version);
        assert_int_equal(status.sync_header_bypass, mode.protocols != PCIE);
        /* A request and a status for each link layer. */
        assert_int_equal(end->port->stats.almp_flits,
                         mode.protocols == PCIE ? 0 : (mode.protocols == I ? 2 : 4));
    }
    flex_send_tlps(flex, DOWN, 3);
    flex_send_messages(flex, M2S_REQ, 3);
    flex_send_messages(flex, D2H_REQ, 3);
    rig_settle(rig);
    assert_int_equal(flex->ends[DOWN].tlps.received, 3);
    assert_int_equal(rig->received[M2S_REQ], mode.protocols & PROTOCOL_MEM ? 3 : 0);
    assert_int_equal(rig->received[D2H_REQ], mode.protocols & PROTOCOL_CACHE ? 3 : 0);
    flex_free(flex);
}

TEST(every_pairing_trains_to_its_mode_and_carries_just_those_protocols)
{
    struct link_config config = rig_config();

    config.sync_header_bypass = true;
    for (unsigned host = 0; host < 2 * COUNT_OF(offers); host++) {
        for (unsigned device = 0; device < 2 * COUNT_OF(offers); device++) {
            config.ends[0] = (struct abilities){ host % 2, offers[host / 2], false };
            config.ends[1] = (struct abilities){ device % 2, offers[device / 2], false };
            check_pairing(&config, (struct abilities){ versions[host % 2][device % 2],
                                                       modes[host / 2][device / 2], false });
        }
    }
}

/* Steps of 1 us, so that a test can look at each ordered set on its way. */
static struct flex *slow_flex(struct link_config config)
{
    config.train_time_ps = TRAINING_STEPS * US;

    struct flex *flex = flex_new(&config, false);

    flex_run_for(flex, US / 2);
    return flex;
}

static void expect_symbols(struct flex *flex, const uint8_t from_5_to_14[10])
{
    uint8_t symbols[16];

    flitsim_store_le64(symbols, flex->link->ordered_set.bits[0]);
    flitsim_store_le64(symbols + 8, flex->link->ordered_set.bits[1]);
    assert_memory_equal(symbols + 5, from_5_to_14, 10);
    flex_run_for(flex, US);
}

TEST(the_offers_and_the_choice_have_the_known_symbols)
{
    static const uint8_t sets[][10] = {
        { 0xC0, 0x4A, 0x4A, 0x02, 0x01, 0x98, 0x1E, 0x1F, 0x04, 0x00 }, /* the host's offer */
        { 0xC0, 0x4A, 0x4A, 0x02, 0x01, 0x98, 0x1E, 0x07, 0x04, 0x00 }, /* the device's */
        { 0xC0, 0x45, 0x45, 0x02, 0x01, 0x98, 0x1E, 0x06, 0x04, 0x00 }, /* the choice */
        { 0xC0, 0x45, 0x45, 0x02, 0x01, 0x98, 0x1E, 0x06, 0x04, 0x00 }, /* its echo */
    };
    struct link_config config = rig_config();

    config.ends[1] = (struct abilities){ CXL_1_1, IM, false };
    config.sync_header_bypass = true;

    struct flex *flex = slow_flex(config);

    flex_run_for(flex, 2 * US);
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        assert_true(flitsim_port_status(flex->ends[DOWN].port).training);
        expect_symbols(flex, sets[i]);
    }
    assert_false(flitsim_port_status(flex->ends[DOWN].port).up);
    flex_run_for(flex, US / 2);
    assert_true(flitsim_port_status(flex->ends[DOWN].port).up);
    assert_int_equal(flitsim_port_status(flex->ends[DOWN].port).received_offer, 0x407);
    assert_int_equal(flitsim_port_status(flex->ends[UP].port).received_offer, 0x41F);
    flex_free(flex);
}

TEST(a_wrong_echo_is_logged_and_training_starts_over)
{
    struct flex *flex = slow_flex(rig_config());

    flex_run_for(flex, 5 * US);
    flex->link->ordered_set.bits[1] ^= UINT64_C(0x08) << 32; /* CXL.cache, in symbol 12 */
    flex_run_for(flex, 7 * US);
    assert_int_equal(flex->ends[DOWN].notices[NOTICE_PHASE2_MISMATCH], 1);
    assert_false(flitsim_port_status(flex->ends[DOWN].port).up);
    flex_run_for(flex, US);
    assert_int_equal(flitsim_port_status(flex->ends[UP].port).mode.protocols, ICM);
    assert_int_equal(flex->ends[UP].notices[NOTICE_UP], 1);
    flex_free(flex);
}

TEST(retimers_add_5_ns_each_and_must_know_cxl_for_the_bypass)
{
    static const struct {
        unsigned retimers;
        bool aware, bypass;
        uint32_t offer;
    } cases[] = {
        { 0, false, true, 0x041F },  { 1, true, true, 0x141F },   { 2, true, true, 0x541F },
        { 1, false, false, 0x041F }, { 2, false, false, 0x041F },
    };
    struct link_config config = rig_config();

    config.sync_header_bypass = true;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        config.retimers = cases[i].retimers;
        config.cxl_retimers = cases[i].aware;

        struct flex *flex = flex_ready(&config, false);
        struct port_status status = flitsim_port_status(flex->ends[DOWN].port);
        uint64_t start_ps = flitsim_now(&flex->rig->sim);

        assert_int_equal(status.retimers, cases[i].retimers);
        assert_int_equal(status.received_offer, cases[i].offer);
        assert_int_equal(flitsim_port_status(flex->ends[UP].port).sync_header_bypass,
                         cases[i].bypass);
        assert_int_equal(flex->ends[DOWN].notices[NOTICE_RETIMER_MISMATCH], !cases[i].bypass);
        flex_send_messages(flex, M2S_REQ, 1);
        flex_finish(flex);
        assert_int_equal(flex->rig->last_arrival_ps - start_ps,
                         (cases[i].bypass ? 1063 : 1080) + (30 + 5 * cases[i].retimers) * NS);
        flex_free(flex);
    }
}

static void load(struct flex *flex)
{
    flex_send_tlps(flex, DOWN, 50);
    flex_send_tlps(flex, UP, 50);
    flex_send_messages(flex, M2S_RWD, 300);
    flex_send_messages(flex, S2M_DRS, 300);
    flex_run_for(flex, 100 * NS);
}

TEST(a_degraded_link_stays_cxl_loses_nothing_and_is_as_much_slower)
{
    struct link_config config = rig_config();
    struct flex *flex = flex_ready(&config, false);

    load(flex);
    flitsim_link_degrade(flex->link, 2, 8 * GT_PER_S);
    assert_true(flitsim_port_status(flex->ends[UP].port).training);
    flex_finish(flex);

    struct port_status status = flitsim_port_status(flex->ends[UP].port);
    uint64_t start_ps = flitsim_now(&flex->rig->sim);

    assert_true(status.lanes == 2 && status.transfers_per_s == 8 * GT_PER_S);
    assert_int_equal(status.mode.protocols, ICM);
    assert_int_equal(flex->ends[UP].notices[NOTICE_DEGRADED], 1);
    assert_int_equal(flex->ends[UP].notices[NOTICE_DOWN], 0);
    flex_send_messages(flex, M2S_REQ, 2000); /* two to a flit of 34.53 ns, with a few LLCRDs */
    flex_finish(flex);
    assert_near((double)(flex->rig->last_arrival_ps - start_ps), 1000 * 34.53 * NS, 0.03);

    flitsim_link_degrade(flex->link, 2, 5 * GT_PER_S);
    flex_finish(flex);
    assert_int_equal(flex->ends[DOWN].notices[NOTICE_SURPRISE_DOWN], 1);
    assert_int_equal(flitsim_port_status(flex->ends[UP].port).transfers_per_s, 8 * GT_PER_S);
    flitsim_link_mend(flex->link);
    flex_finish(flex);
    assert_int_equal(flitsim_port_status(flex->ends[UP].port).lanes, 16);
    flex_free(flex);
}

static size_t free_objects(const struct pool *pool)
{
    size_t count = 0;

    for (void *object = pool->free; object != NULL; memcpy(&object, object, sizeof(object)))
        count++;
    return count;
}

TEST(each_hold_takes_the_link_down_frees_what_it_held_and_lets_it_train_again)
{
    static const enum link_hold holds[] = { HOLD_HOT_RESET, HOLD_DISABLE, HOLD_PERST, HOLD_CUT };
    struct link_config config = rig_config();

    for (size_t i = 0; i < COUNT_OF(holds); i++) {
        struct flex *flex = flex_ready(&config, i % 2);
        struct message lost = { .channel = M2S_REQ };

        load(flex);
        flitsim_link_hold(flex->link, holds[i], true);
        assert_false(flitsim_port_status(flex->ends[UP].port).up);
        assert_int_equal(flitsim_port_status(flex->ends[DOWN].port).present, holds[i] != HOLD_CUT);
        rig_settle(flex->rig);
        rig_send(flex->rig, &lost);
        assert_int_equal(flitsim_clock_next_ps(&flex->rig->sim.clock), NEVER);
        assert_int_equal(free_objects(&flex->rig->fabric.parcels), 600);
        assert_int_equal(flex->rig->failures_heard, 2);
        assert_int_equal(flex->ends[DOWN].notices[NOTICE_SURPRISE_DOWN], holds[i] == HOLD_CUT);
        assert_int_equal(flex->ends[UP].notices[NOTICE_PERST], holds[i] == HOLD_PERST);
        assert_int_equal(flex->ends[UP].notices[NOTICE_DOWN], 1);

        flitsim_link_hold(flex->link, holds[i], false);
        rig_settle(flex->rig);
        assert_int_equal(flex->ends[UP].notices[NOTICE_UP], 2);
        assert_int_equal(flex->ends[DOWN].port->credits.usable[M2S_RWD], 256);
        load(flex);
        flex_finish(flex);
        assert_int_equal(flex->ends[UP].tlps.sent, 100);
        flex_free(flex);
    }
}

TEST(a_link_stays_down_until_its_last_hold_ends_and_a_hold_of_no_time_counts)
{
    struct link_config config = rig_config();
    struct flex *flex = flex_ready(&config, false);

    flitsim_link_hold(flex->link, HOLD_CUT, true);
    flitsim_link_hold(flex->link, HOLD_DISABLE, true);
    flitsim_link_hold(flex->link, HOLD_CUT, false);
    rig_settle(flex->rig);
    assert_false(flitsim_port_status(flex->ends[UP].port).up);
    flitsim_link_hold(flex->link, HOLD_DISABLE, false);
    rig_settle(flex->rig);
    flitsim_link_hold(flex->link, HOLD_HOT_RESET, true);
    flitsim_link_hold(flex->link, HOLD_HOT_RESET, false);
    rig_settle(flex->rig);
    assert_int_equal(flex->ends[UP].notices[NOTICE_DOWN], 2);
    assert_int_equal(flex->ends[UP].notices[NOTICE_UP], 3);
    flex_free(flex);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_pairing_trains_to_its_mode_and_carries_just_those_protocols),
        cmocka_unit_test(the_offers_and_the_choice_have_the_known_symbols),
        cmocka_unit_test(a_wrong_echo_is_logged_and_training_starts_over),
        cmocka_unit_test(retimers_add_5_ns_each_and_must_know_cxl_for_the_bypass),
        cmocka_unit_test(a_degraded_link_stays_cxl_loses_nothing_and_is_as_much_slower),
        cmocka_unit_test(each_hold_takes_the_link_down_frees_what_it_held_and_lets_it_train_again),
        cmocka_unit_test(a_link_stays_down_until_its_last_hold_ends_and_a_hold_of_no_time_counts),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
