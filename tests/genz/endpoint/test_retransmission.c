/* Time-outs, RNR intervals, and the copies that they leave on the way. */
#include "genz/pair.h"

#define TIMEOUT_PS (100 * US)
#define TICK_PS (1024 * NS)

/* Keeps the first packet that passes for a time. */
struct detour {
    struct genz_filter filter;
    struct timer timer;
    uint64_t delay_ps;
    struct genz_interface *interface;
    struct genz_parcel *parcel;
};

static void end_detour(struct timer *timer)
{
    struct detour *detour = CONTAINER_OF(timer, struct detour, timer);

    flitsim_genz_port_send(detour->interface->port, detour->parcel);
}

static bool start_detour(struct genz_filter *filter, struct genz_interface *interface,
                         struct genz_parcel *parcel)
{
    struct detour *detour = CONTAINER_OF(filter, struct detour, filter);
    struct sim *sim = interface->component->sim;

    if (detour->parcel != NULL)
        return true;
    detour->interface = interface;
    detour->parcel = parcel;
    flitsim_timer_set(&sim->clock, &detour->timer, flitsim_now(sim) + detour->delay_ps);
    return false;
}

static void add_detour(struct rig_part *part, struct detour *detour, uint64_t delay_ps)
{
    *detour = (struct detour){ .filter.outbound = start_detour,
                               .timer = flitsim_timer(end_detour),
                               .delay_ps = delay_ps };
    flitsim_genz_add_filter(part->component, &detour->filter);
}

TEST(a_lost_request_or_answer_goes_again_after_the_time_out_with_its_tag)
{
    struct pair pair = pair_new();

    pair_start(&pair);
    pair.requests->to_lose = 1;
    pair.answers->to_lose = 1;

    const struct rig_access *store = rig_store(pair.cpu, 0, 5);

    rig_run(pair.rig);
    assert_int_equal(store->access.result, ACCESS_DONE);
    assert_int_equal(store->access.journey.spent_ps[STAGE_RETRY_WAIT], 2 * TIMEOUT_PS);
    assert_int_equal(pair.requests->count, 3);
    for (size_t i = 1; i < 3; i++) {
        assert_int_equal(pair.requests->seen[i].at_ps - pair.requests->seen[i - 1].at_ps,
                         TIMEOUT_PS);
        assert_int_equal(pair.requests->seen[i].fields.tag, pair.requests->seen[0].fields.tag);
    }
    assert_int_equal(pair_load(&pair, 0), 5);
    rig_free(pair.rig);
}

/* A copy lives for 586 + 976 + 587 ticks. */
TEST(time_outs_can_double_up_to_the_lifetime_of_a_copy)
{
    struct pair pair = pair_new();

    pair.rig->conventions.timeouts_double = true;
    pair.cpu->config.retransmissions = 100;
    pair_start(&pair);
    pair.requests->to_lose = 100;
    assert_int_equal(pair_store(&pair, 0, 5), ACCESS_DONE);
    for (size_t i = 0; i < 100; i++)
        assert_int_equal(pair.requests->seen[i + 1].at_ps - pair.requests->seen[i].at_ps,
                         i < 5 ? TIMEOUT_PS << i : 2149 * TICK_PS);
    rig_free(pair.rig);
}

static bool has_error_bit(const struct rig_part *part, unsigned status, unsigned bit)
{
    return rig_peek(part, rig_structure(part, CORE_EVENT_POINTER), status) >> bit & 1;
}

TEST(a_requester_gives_up_after_its_retransmissions_and_signals_that)
{
    for (uint64_t lost = 4; lost <= 5; lost++) {
        struct pair pair = pair_new();

        pair_start(&pair);
        rig_poke(pair.cpu, rig_structure(pair.cpu, CORE_EVENT_POINTER), EVENT_C_ERROR_DETECT,
                 UINT64_MAX);
        pair.requests->to_lose = lost;
        assert_int_equal(pair_store(&pair, 0, 5), lost == 4 ? ACCESS_DONE : ACCESS_UNREACHABLE);
        assert_int_equal(pair.requests->count, 5);
        assert_int_equal(has_error_bit(pair.cpu, EVENT_C_ERROR_STATUS, 11), lost == 5);
        rig_free(pair.rig);
    }
}

/* The first copy is late by any time up to its Deadline and beyond. */
TEST(a_retransmitted_write_does_not_undo_a_later_one)
{
    for (uint64_t delay_ps = TIMEOUT_PS - US; delay_ps < 800 * US; delay_ps += 7 * US) {
        struct pair pair = pair_new();
        struct detour detour;

        pair_start(&pair);
        add_detour(pair.cpu, &detour, delay_ps);

        const struct rig_access *first = rig_store(pair.cpu, 0, 1);
        const struct rig_access *load = rig_load(pair.cpu, 0);

        assert_int_equal(pair_store(&pair, 0, 2), ACCESS_DONE);
        assert_true(first->done_ps < TIMEOUT_PS + US && load->done_ps < TIMEOUT_PS + US);
        assert_int_equal(load->access.data[0], 1);
        assert_int_equal(pair.link->link->ports[0].stats.expired, delay_ps > 585 * TICK_PS);
        assert_int_equal(pair_load(&pair, 0), 2);
        rig_free(pair.rig);
    }
}

TEST(a_late_answer_is_not_taken_for_that_of_the_tags_next_request)
{
    struct pair pair = pair_new();
    struct detour detour;

    pair.cpu->config.tags = 1;
    pair.mem->memory_config.media.read_latency_ps = 20 * US;
    pair_start(&pair);
    assert_int_equal(pair_store(&pair, 64, 2), ACCESS_DONE);
    add_detour(pair.mem, &detour, TIMEOUT_PS + 10 * US);
    rig_load(pair.cpu, 0);
    assert_int_equal(pair_load(&pair, 64), 2);
    assert_int_equal(pair.cpu->component->requests.stats.stray_answers, 1);
    assert_true(flitsim_now(&pair.rig->sim) < 2 * TIMEOUT_PS); /* it ended the Tag's rest */
    rig_free(pair.rig);
}

TEST(an_answer_that_misses_the_responder_deadline_is_dropped)
{
    for (uint64_t late_ps = 0; late_ps <= 1; late_ps++) {
        struct pair pair = pair_new();

        pair.cpu->config.timeout_ps = 5 * MS;
        pair.mem->memory_config.media.write_latency_ps = 976 * TICK_PS - 40 * NS + late_ps;
        pair_start(&pair);
        assert_int_equal(pair_store(&pair, 0, 1), late_ps ? ACCESS_UNREACHABLE : ACCESS_DONE);
        assert_int_equal(pair.mem->memory->stats.late_answers, 5 * late_ps);
        rig_free(pair.rig);
    }
}

TEST(requests_wait_for_a_tag)
{
    struct pair pair = pair_new();

    pair.cpu->config.tags = 2;
    pair_start(&pair);
    rig_load(pair.cpu, 0);
    rig_load(pair.cpu, 64);

    const struct rig_access *third = rig_load(pair.cpu, 128);

    rig_run(pair.rig);
    assert_int_equal(pair.requests->seen[2].fields.tag, 0);
    assert_int_equal(third->access.journey.spent_ps[STAGE_TAG_WAIT], 150 * NS + 381 + 1270);
    rig_free(pair.rig);
}

TEST(an_rnr_nak_gives_the_least_wait_and_the_epoch_to_quote)
{
    static const uint64_t intervals_ns[] = { 0, 10, 100, 500, 1000, 5000, 10000, 100000 };

    for (unsigned code = 0; code < GENZ_RNR_CODES; code++) {
        struct pair pair = pair_new();

        pair.mem->memory_config.rnr_interval_ps = code == 0 ? 0 : intervals_ns[code - 1] * NS + 1;
        pair_start(&pair);
        flitsim_genz_memory_force(pair.mem->memory, 0x0A + code % 2, 1);

        const struct rig_tap *sent = rig_tap_outbound(pair.cpu);

        assert_int_equal(pair_load(&pair, 0), 0);
        assert_int_equal(pair.answers->seen[0].fields.rnr_qd, code);
        assert_int_equal(sent->count, 2);
        assert_int_equal(sent->seen[1].at_ps - pair.answers->seen[0].at_ps,
                         intervals_ns[code] * NS);
        assert_int_equal(sent->seen[0].fields.fps, 0);
        assert_int_equal(sent->seen[1].fields.fps, 1 + code % 2);
        assert_int_equal(sent->seen[1].fields.tag, sent->seen[0].fields.tag);
        rig_free(pair.rig);
    }
}

TEST(too_many_rnr_naks_fail_the_request_and_are_signalled)
{
    struct pair pair = pair_new();
    struct genz_occurrence sleep = flitsim_genz_occurrence(CAUSE_LOW_POWER_ENTRY);

    pair.cpu->config.rnr_limit = 20;
    pair_start(&pair);
    rig_poke(pair.cpu, rig_structure(pair.cpu, CORE_EVENT_POINTER), EVENT_C_EVENT_DETECT,
             UINT64_MAX);
    flitsim_genz_memory_force(pair.mem->memory, REASON_RNR_EPOCH0, 19);
    assert_int_equal(pair_store(&pair, 0, 1), ACCESS_DONE);
    assert_false(has_error_bit(pair.cpu, EVENT_C_EVENT_STATUS, 2));

    flitsim_genz_undergo(pair.mem->component, &sleep);
    assert_int_equal(pair_store(&pair, 0, 2), ACCESS_UNREACHABLE);
    assert_int_equal(pair.requests->count, 40);
    assert_true(has_error_bit(pair.cpu, EVENT_C_EVENT_STATUS, 2));
    rig_free(pair.rig);
}

/* Time-outs that are shorter than the queues make many copies; few lines and Tags make them meet.
 */
TEST(loads_see_the_last_store_under_losses_and_hasty_time_outs)
{
    for (uint64_t seed = 1; seed <= 20; seed++) {
        struct pair pair = pair_new();
        struct random random = { seed };
        struct rig_access *loads[600];
        uint8_t expected[600];
        uint8_t lines[4] = { 0 };

        pair.rig->sim.seed = seed;
        pair.cpu->config.tags = 1 + seed % 5;
        pair.cpu->config.timeout_ps = US;
        pair.cpu->config.retransmissions = 1000;
        pair.mem->memory_config.queue_depth = 1 + seed % 3;
        pair.mem->memory_config.media.read_latency_ps = seed * 150 * NS;
        pair.link->config.bit_error_rate = 1e-4;
        pair.link->config.flight_time_ps = seed % 4 * 300 * NS;
        pair_start(&pair);
        for (size_t i = 0; i < COUNT_OF(loads); i++) {
            size_t line = flitsim_random_below(&random, COUNT_OF(lines));

            rig_store(pair.cpu, line * LINE_BYTES, lines[line] = (uint8_t)i);
            line = flitsim_random_below(&random, COUNT_OF(lines));
            loads[i] = rig_load(pair.cpu, line * LINE_BYTES);
            expected[i] = lines[line];
        }
        rig_run(pair.rig);
        for (size_t i = 0; i < COUNT_OF(loads); i++) {
            assert_true(loads[i]->done_ps != NEVER && loads[i]->access.result == ACCESS_DONE);
            assert_int_equal(loads[i]->access.data[0], expected[i]);
        }
        flitsim_genz_link_audit(pair.link->link);
        assert_int_equal(pair.rig->sim.violation_count, 0);
        assert_true(pair.cpu->component->requests.stats.timeouts > 50);
        rig_free(pair.rig);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lost_request_or_answer_goes_again_after_the_time_out_with_its_tag),
        cmocka_unit_test(time_outs_can_double_up_to_the_lifetime_of_a_copy),
        cmocka_unit_test(a_requester_gives_up_after_its_retransmissions_and_signals_that),
        cmocka_unit_test(a_retransmitted_write_does_not_undo_a_later_one),
        cmocka_unit_test(a_late_answer_is_not_taken_for_that_of_the_tags_next_request),
        cmocka_unit_test(an_answer_that_misses_the_responder_deadline_is_dropped),
        cmocka_unit_test(requests_wait_for_a_tag),
        cmocka_unit_test(an_rnr_nak_gives_the_least_wait_and_the_epoch_to_quote),
        cmocka_unit_test(too_many_rnr_naks_fail_the_request_and_are_signalled),
        cmocka_unit_test(loads_see_the_last_store_under_losses_and_hasty_time_outs),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
