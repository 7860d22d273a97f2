/* Messages on all ten channels cross a link once, in order and unchanged, however it is set up. */
#include "cxl/rig.h"

#define ALL_CHANNELS (CXL_MEM | CXL_CACHE)

/* Sends in bursts and pauses, and frees buffers late. */
struct traffic {
    struct rig *rig;
    struct timer tick;
    struct random random;
    uint64_t left;
    uint64_t sent[CHANNEL_COUNT];
    uint64_t released[CHANNEL_COUNT];
    struct random to_send[CHANNEL_COUNT];
    struct random to_expect[CHANNEL_COUNT];
    uint64_t digest; /* of what arrived when */
};

struct outcome {
    uint64_t digest;
    uint64_t crc_errors;
    uint64_t replayed_flits;
};

static struct message any_message(struct random *random, enum channel channel)
{
    static const uint8_t allowed[CHANNEL_COUNT] = {
        [H2D_DATA] = TRANSFER_HALF,
        [M2S_RWD] = TRANSFER_ENABLES,
        [D2H_DATA] = TRANSFER_HALF | TRANSFER_ENABLES,
        [S2M_DRS] = TRANSFER_HALF,
    };
    struct message message = random_message(random, channel);
    uint64_t dice = flitsim_random_next(random);

    if (dice % 3 == 0)
        message.transfer = (uint8_t)(dice >> 32 & allowed[channel]);
    return message;
}

static void check_arrival(struct rig *rig, const struct message *message)
{
    struct traffic *traffic = rig->context;
    struct message expected = any_message(&traffic->to_expect[message->channel], message->channel);

    assert_same_message(message, &expected);
    assert_true(rig->received[message->channel] - traffic->released[message->channel] <=
                rig->link->config.credits);
    traffic->digest = flitsim_mix(traffic->digest + flitsim_now(&rig->sim)) + message->channel;
    flitsim_timer_set_by(&rig->sim.clock, &traffic->tick, flitsim_now(&rig->sim) + 20 * NS);
}

static void send_burst(struct traffic *traffic)
{
    uint64_t count = min_u64(flitsim_random_below(&traffic->random, 40), traffic->left);
    uint64_t favourite = flitsim_random_below(&traffic->random, CHANNEL_COUNT);

    for (traffic->left -= count; count > 0; count--) {
        uint64_t dice = flitsim_random_below(&traffic->random, 2 * CHANNEL_COUNT);
        enum channel channel = (enum channel)(dice < CHANNEL_COUNT ? dice : favourite);
        struct message message = any_message(&traffic->to_send[channel], channel);
        uint64_t delay_ps = dice % 4 == 0 ? flitsim_random_below(&traffic->random, 30 * NS) : 0;

        rig_send_at(traffic->rig, &message, flitsim_now(&traffic->rig->sim) + delay_ps);
        traffic->sent[channel]++;
    }
}

static void tick(struct timer *timer)
{
    struct traffic *traffic = CONTAINER_OF(timer, struct traffic, tick);
    struct rig *rig = traffic->rig;
    bool more = traffic->left > 0;

    send_burst(traffic);
    for (unsigned channel = 0; channel < CHANNEL_COUNT; channel++) {
        uint64_t held = rig->received[channel] - traffic->released[channel];
        uint64_t count = flitsim_random_below(&traffic->random, held + 1);

        more |= count < held;
        for (traffic->released[channel] += count; count > 0; count--)
            rig_release(rig, channel);
    }
    if (more) {
        uint64_t longest_ps = flitsim_random_below(&traffic->random, 4) == 0 ? 400 * NS : 10 * NS;
        uint64_t pause_ps = flitsim_random_below(&traffic->random, longest_ps);
        flitsim_timer_set_by(&rig->sim.clock, timer, flitsim_now(&rig->sim) + pause_ps);
    }
}

/* With the receivers holding on to everything, each channel delivers just its credits. */
static void assert_all_credits_are_back(struct rig *rig)
{
    struct random random = { 0 };
    uint64_t credits = rig->link->config.credits;

    rig->on_message = NULL;
    memset(rig->received, 0, sizeof(rig->received));
    for (uint64_t i = 0; i < (credits + 2) * CHANNEL_COUNT; i++) {
        struct message message = random_message(&random, (enum channel)(i % CHANNEL_COUNT));
        rig_send(rig, &message);
    }
    rig_settle(rig);
    for (unsigned channel = 0; channel < CHANNEL_COUNT; channel++)
        assert_int_equal(rig->received[channel], credits);
}

static struct outcome run_traffic(const struct link_config *config, bool bytes, uint64_t seed,
                                  uint64_t messages)
{
    struct rig *rig = rig_new(config, ALL_CHANNELS, bytes);
    struct traffic traffic = {
        .rig = rig, .tick = flitsim_timer(tick), .random = { seed }, .left = messages
    };
    struct outcome outcome = { 0 };

    for (unsigned channel = 0; channel < CHANNEL_COUNT; channel++) {
        traffic.to_send[channel].state = flitsim_random_next(&traffic.random);
        traffic.to_expect[channel] = traffic.to_send[channel];
    }
    rig->context = &traffic;
    rig->on_message = check_arrival;
    rig->holds = true;
    flitsim_timer_set(&rig->sim.clock, &traffic.tick, 0);
    rig_settle(rig);

    flitsim_link_audit(rig->link);
    assert_no_violation(&rig->sim);
    assert_int_equal(rig->received_total, messages);
    assert_memory_equal(rig->received, traffic.sent, sizeof(traffic.sent));
    outcome.digest = traffic.digest;
    for (size_t i = 0; i < DIRECTION_COUNT; i++) {
        outcome.crc_errors += rig->link->ports[i].stats.crc_errors;
        outcome.replayed_flits += rig->link->ports[i].stats.replayed_flits;
    }
    assert_all_credits_are_back(rig);
    rig_free(rig);
    return outcome;
}

/* Fifteen in a row have every width at every rate. */
static struct link_config varied_config(unsigned index)
{
    static const uint64_t credits[] = { 1, 2, 3, 7, 65, 200 };
    static const uint64_t retry_buffers[] = { 22, 22, 23, 64, 255 };
    struct random random = { index };
    struct link_config config = rig_config();

    config.lanes = 1U << index % 5;
    config.transfers_per_s = UINT64_C(8000000000) << index % 3;
    config.multi_header = index % 2 == 0;
    config.sync_header_bypass = flitsim_random_below(&random, 2) == 0;
    config.credits = credits[flitsim_random_below(&random, COUNT_OF(credits))];
    config.retry_buffer = retry_buffers[flitsim_random_below(&random, COUNT_OF(retry_buffers))];
    config.port_latency_ps = flitsim_random_below(&random, 3) * 25 * NS;
    config.flight_time_ps = flitsim_random_below(&random, 2) * 7001;
    return config;
}

TEST(messages_arrive_at_the_same_times_on_bytes_and_without)
{
    for (unsigned i = 0; i < 30; i++) {
        struct link_config config = varied_config(i);
        struct outcome plain = run_traffic(&config, false, i, 2000);
        struct outcome on_bytes = run_traffic(&config, true, i, 2000);

        assert_int_equal(plain.digest, on_bytes.digest);
        assert_int_equal(on_bytes.crc_errors + on_bytes.replayed_flits, 0);
    }
}

TEST(bit_errors_lose_and_repeat_nothing)
{
    for (unsigned i = 0; i < 30; i++) {
        struct link_config config = varied_config(100 + i);
        config.bit_error_rate = i % 2 == 0 ? 2e-5 : 1e-4;
        struct outcome outcome = run_traffic(&config, false, i, 600);

        assert_true(outcome.crc_errors > 0);
        assert_true(outcome.replayed_flits > 0);
    }
}

/* Each port's RETRY.Idle flits would keep the other retrying. On the longest wire, a round trip
 * also has more flits than the least time-out counts. */
TEST(a_link_with_many_errors_to_a_round_trip_comes_to_rest)
{
    static const struct {
        uint64_t flight_time_ps;
        double bit_error_rate;
    } cases[] = { { 10 * NS, 2.5e-4 }, { 1 * US, 2e-5 }, { 10 * US, 5e-5 } };
    struct link_config config = rig_config();

    config.credits = 32;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        config.flight_time_ps = cases[i].flight_time_ps;
        config.bit_error_rate = cases[i].bit_error_rate;
        assert_true(run_traffic(&config, false, 1, 200).replayed_flits > 0);
    }
}

struct flood {
    struct random random;
    uint64_t last_ps[CHANNEL_COUNT];
    uint64_t longest_gap_ps;
};

static void send_another(struct rig *rig, const struct message *message)
{
    struct flood *flood = rig->context;
    struct message next = any_message(&flood->random, message->channel);
    uint64_t now_ps = flitsim_now(&rig->sim);

    flood->longest_gap_ps =
        max_u64(flood->longest_gap_ps, now_ps - flood->last_ps[message->channel]);
    flood->last_ps[message->channel] = now_ps;
    rig_send(rig, &next);
}

/* The longest that any of the channels goes without a message while all have a backlog. */
static uint64_t longest_gap_ps(unsigned channels, bool multi_header)
{
    struct link_config config = rig_config();
    struct flood flood = { 0 };

    config.multi_header = multi_header;
    config.port_latency_ps = 0;
    struct rig *rig = rig_new(&config, ALL_CHANNELS, false);
    rig->context = &flood;
    rig->on_message = send_another;
    rig_settle(rig);

    uint64_t end_ps = flitsim_now(&rig->sim) + 2 * US;
    for (unsigned channel = 0; channel < CHANNEL_COUNT; channel++) {
        struct message message = random_message(&flood.random, channel);
        flood.last_ps[channel] = channels >> channel & 1 ? flitsim_now(&rig->sim) : end_ps;
        for (unsigned i = 0; i < 64 * (channels >> channel & 1); i++)
            rig_send(rig, &message);
    }
    rig_run_until(rig, end_ps);
    for (unsigned channel = 0; channel < CHANNEL_COUNT; channel++)
        flood.longest_gap_ps = max_u64(flood.longest_gap_ps, end_ps - flood.last_ps[channel]);
    assert_no_violation(&rig->sim);
    rig_free(rig);
    return flood.longest_gap_ps;
}

/* A turn may be eight protocol flits away, and each may bring four all-data flits. */
TEST(no_channel_starves_beside_any_others)
{
    for (unsigned set = 1; set < 1U << CHANNELS_PER_DIRECTION; set++) {
        unsigned channels = set | set << CHANNELS_PER_DIRECTION;
        assert_in_range(longest_gap_ps(channels, true), 1, 45 * NS);
        assert_in_range(longest_gap_ps(channels, false), 1, 45 * NS);
    }
}

TEST(a_lone_message_takes_the_sum_of_its_stages)
{
    /* 85 ns is 80 flit times, and a SKP is 4 ns, so both times are on the grid. */
    static const uint64_t flit_starts_ps[] = { 850 * NS, (1360 + 4 + 85) * NS };
    struct link_config config = rig_config();
    struct random random = { 0 };

    config.sync_header_bypass = true;
    struct rig *rig = rig_new(&config, CXL_MEM, false);
    struct message read = random_message(&random, M2S_REQ);
    struct message write = random_message(&random, M2S_RWD);

    rig_send_at(rig, &read, flit_starts_ps[0]);
    rig_settle(rig);
    assert_int_equal(rig->last_arrival_ps, flit_starts_ps[0] + 1063 + 25 * NS + 5 * NS);

    /* Its fourth chunk is in a second flit. */
    rig_send_at(rig, &write, flit_starts_ps[1] - 1);
    rig_settle(rig);
    assert_int_equal(rig->last_arrival_ps, flit_starts_ps[1] + 1063 + 1063 + 25 * NS + 5 * NS);
    rig_free(rig);
}

TEST(a_message_that_is_ready_sooner_does_not_wait_for_another_channel)
{
    struct link_config config = rig_config();
    struct rig *rig = rig_new(&config, CXL_MEM, false);
    struct random random = { 0 };
    struct message late = random_message(&random, M2S_RWD);
    struct message soon = random_message(&random, M2S_REQ);

    rig_settle(rig);
    rig_send_at(rig, &late, 9 * US);
    rig_send_at(rig, &soon, 1 * US);
    rig_run_until(rig, 1 * US + 33 * NS);
    assert_same_message(rig_newest(rig), &soon);
    rig_settle(rig);
    assert_in_range(rig->last_arrival_ps, 9 * US + 30 * NS, 9 * US + 34 * NS);
    rig_free(rig);
}

TEST(idle_time_costs_no_events)
{
    struct link_config config = rig_config();
    struct rig *rig = rig_new(&config, CXL_MEM, true);
    struct random random = { 0 };
    struct message message = random_message(&random, M2S_REQ);

    rig_settle(rig);
    uint64_t fired = rig->sim.clock.fired;
    rig_send_at(rig, &message, 3600 * SECOND);
    rig_settle(rig);
    assert_int_equal(rig->received_total, 1);
    assert_in_range(rig->sim.clock.fired - fired, 1, 10);
    rig_free(rig);
}

TEST(a_stalled_link_says_what_waits_and_moves_on_with_a_credit)
{
    struct link_config config = rig_config();
    struct random random = { 0 };
    struct message message = random_message(&random, S2M_DRS);
    struct text waits = { 0 };

    config.credits = 2;
    struct rig *rig = rig_new(&config, CXL_MEM, false);
    rig->holds = true;
    for (unsigned i = 0; i < 5; i++)
        rig_send(rig, &message);
    rig_settle(rig);
    flitsim_link_describe_waits(rig->link, &waits);
    assert_string_equal(flitsim_text_string(&waits),
                        "; device has 3 S2M DRS waiting on slot0 for credits from host");
    flitsim_text_free(&waits);

    rig_release(rig, S2M_DRS);
    rig_settle(rig);
    assert_int_equal(rig->received_total, 3);
    flitsim_link_audit(rig->link);
    assert_no_violation(&rig->sim);
    rig_free(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(messages_arrive_at_the_same_times_on_bytes_and_without),
        cmocka_unit_test(bit_errors_lose_and_repeat_nothing),
        cmocka_unit_test(a_link_with_many_errors_to_a_round_trip_comes_to_rest),
        cmocka_unit_test(no_channel_starves_beside_any_others),
        cmocka_unit_test(a_lone_message_takes_the_sum_of_its_stages),
        cmocka_unit_test(a_message_that_is_ready_sooner_does_not_wait_for_another_channel),
        cmocka_unit_test(idle_time_costs_no_events),
        cmocka_unit_test(a_stalled_link_says_what_waits_and_moves_on_with_a_credit),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
