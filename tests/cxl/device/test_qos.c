/* The DevLoad that a device reports (CXL 2.0 section 3.3.2.3). */
#include "cxl/device/qos.h"

#include "support/test.h"

#include "base/random.h"

static const struct qos_config config = { true, 10, 20, 30 };

/* As many requests as make each internal load. */
static const uint64_t requests_for[] = { 0, 10, 20, 30 };

static enum dev_load respond(struct qos *qos, unsigned ld, struct qos_moment moment)
{
    flitsim_qos_note_request(qos, ld);
    return flitsim_qos_note_response(qos, ld, moment);
}

static void open_requests(struct qos *qos, unsigned ld, unsigned count)
{
    while (count-- > 0)
        flitsim_qos_note_request(qos, ld);
}

TEST(each_load_begins_at_its_count_of_requests)
{
    struct qos qos;

    flitsim_qos_init(&qos, &config, 0);
    for (uint64_t requests = 0; requests < 50; requests++)
        assert_int_equal(respond(&qos, 0, (struct qos_moment){ .requests = requests }),
                         min_u64(requests / 10, 3));
    assert_int_equal(qos.reported[LOAD_MODERATE], 10);
    assert_int_equal(qos.reported[LOAD_SEVERE], 20);
    assert_int_equal(qos.use[0], 0);
}

/* By default a sample is taken every 8 ns, and 10 and 25 of the last 100 make an overload. */
TEST(backpressure_is_the_share_of_the_last_100_samples)
{
    struct qos qos;

    flitsim_qos_init(&qos, &config, 0);
    for (uint64_t sample = 1; sample <= 150; sample++) {
        struct qos_moment moment = { sample * 8 * NS, .is_blocked = sample <= 30 };
        uint64_t blocked = min_u64(sample, 30) - min_u64(sample - min_u64(sample, 100), 30);

        assert_int_equal(respond(&qos, 0, moment), blocked >= 25   ? LOAD_SEVERE
                                                   : blocked >= 10 ? LOAD_MODERATE
                                                                   : LOAD_LIGHT);
        assert_int_equal(flitsim_qos_backpressure(&qos, moment), blocked);
    }

    /* It catches up, and the worse of the two loads counts. */
    assert_int_equal(respond(&qos, 0, (struct qos_moment){ 8 * NS * 162, 10, true }),
                     LOAD_MODERATE);
    assert_int_equal(respond(&qos, 0, (struct qos_moment){ 8 * NS * 163, 30, true }), LOAD_SEVERE);
    assert_int_equal(flitsim_qos_backpressure(&qos, (struct qos_moment){ SECOND, 0, true }), 100);
    qos.control.watches_egress = false;
    assert_int_equal(respond(&qos, 0, (struct qos_moment){ SECOND, 0, true }), LOAD_LIGHT);
}

/* Logical device 0 has half of the device, and with this response 40 or 60 of 100 requests. */
static enum dev_load load_with(enum dev_load total, bool over_limit, bool over_share)
{
    unsigned use = over_share ? 60 : 40;
    struct qos qos;

    flitsim_qos_init(&qos, &config, 2);
    qos.control.shares[0] = 128;
    qos.control.shares[1] = 64;
    qos.control.basis = 256;
    qos.control.limits[0] = (uint8_t)(use - over_limit);
    open_requests(&qos, 0, use - 1);
    open_requests(&qos, 1, 100 - use);
    return respond(&qos, 0, (struct qos_moment){ .requests = requests_for[total] });
}

TEST(table_28_holds)
{
    /* Its rows: the total load, over the limit, over the adjusted share, and the DevLoad. */
    static const char *const rows[] = { "Ln-L", "On-O", "Ly-M", "Oy-M", "MnnO",
                                        "MnyM", "My-M", "S-nM", "S-yS" };
    static const char loads[] = "LOMS";
    size_t cases = 0;

    for (size_t i = 0; i < 4 * COUNT_OF(rows); i++) {
        const char *row = rows[i / 4];
        bool over_limit = i & 1;
        bool over_share = i & 2;

        if (row[1] == "yn"[over_limit] || row[2] == "yn"[over_share])
            continue;
        assert_int_equal(loads[load_with((enum dev_load)(strchr(loads, row[0]) - loads), over_limit,
                                         over_share)],
                         row[3]);
        cases++;
    }
    assert_int_equal(cases, 16);
}

/* The specification's steps, with its division. Counts are in 1/256, so that all else is exact. */
static bool is_over_adjusted_share(const uint8_t *shares, const unsigned *use, unsigned count)
{
    double total = 0;
    double claimed = 0;
    double surplus = 0;

    for (unsigned ld = 0; ld < count; ld++)
        total += use[ld];
    for (unsigned ld = 0; ld < count; ld++) {
        if (256.0 * use[ld] > shares[ld] * total)
            claimed += shares[ld] * total;
        else
            surplus += shares[ld] * total - 256.0 * use[ld];
    }

    double own = shares[0] * total;

    return claimed > 0 && 256.0 * use[0] > own + own * surplus / claimed;
}

TEST(those_over_their_shares_divide_the_surplus_as_the_specification_does)
{
    struct random random = flitsim_random_stream(1, "qos", "shares");
    unsigned overs = 0;

    for (unsigned round = 0; round < 20000; round++) {
        unsigned count = 2 + (unsigned)flitsim_random_below(&random, MOST_LDS - 1);
        unsigned use[MOST_LDS] = { 0 };
        struct qos qos;

        flitsim_qos_init(&qos, &config, count);
        for (unsigned ld = 0; ld < count; ld++) {
            qos.control.shares[ld] = (uint8_t)(1 + flitsim_random_below(&random, 256 / count));
            use[ld] = (unsigned)flitsim_random_below(&random, 4) *
                      (unsigned)flitsim_random_below(&random, 20);
            open_requests(&qos, ld, use[ld]);
        }
        use[0]++;

        bool is_over = is_over_adjusted_share(qos.control.shares, use, count);

        assert_int_equal(respond(&qos, 0, (struct qos_moment){ .requests = 30 }),
                         is_over ? LOAD_SEVERE : LOAD_MODERATE);
        overs += is_over;
    }
    assert_in_range(overs, 4000, 16000);
}

/* There the specification divides 0 by 0. */
TEST(a_logical_device_without_a_share_is_over_it)
{
    struct qos qos;

    flitsim_qos_init(&qos, &config, 2);
    qos.control.shares[1] = 255;
    assert_int_equal(respond(&qos, 0, (struct qos_moment){ .requests = 30 }), LOAD_SEVERE);
}

/* Whether a response at `second_ps` still counts one at 100 ns, by a limit of one. */
static bool remembers(uint8_t collection_ns, uint64_t second_ps)
{
    struct qos qos;

    flitsim_qos_init(&qos, &config, 2);
    qos.control.collection_ns = collection_ns;
    qos.control.basis = 2;
    qos.control.limits[1] = 128;
    assert_int_equal(respond(&qos, 1, (struct qos_moment){ .now_ps = 100 * NS }), LOAD_LIGHT);
    return respond(&qos, 1, (struct qos_moment){ .now_ps = second_ps }) == LOAD_MODERATE;
}

TEST(a_response_counts_for_16_intervals)
{
    assert_true(remembers(64, 100 * NS));
    assert_true(remembers(64, 17 * 64 * NS - 1));
    assert_false(remembers(64, 17 * 64 * NS));
    assert_false(remembers(64, SECOND));
    assert_true(remembers(1, 116 * NS - 1));
    assert_false(remembers(1, 116 * NS));
    assert_false(remembers(0, 100 * NS));
}

TEST(without_a_basis_there_is_no_limit_and_a_new_link_starts_afresh)
{
    struct qos qos;

    flitsim_qos_init(&qos, &config, 2);
    open_requests(&qos, 0, 50);
    assert_int_equal(respond(&qos, 0, (struct qos_moment){ 0 }), LOAD_LIGHT);
    qos.control.basis = 2;
    qos.control.limits[0] = 128;
    assert_int_equal(respond(&qos, 0, (struct qos_moment){ 0 }), LOAD_MODERATE);
    flitsim_qos_forget(&qos);
    assert_int_equal(respond(&qos, 0, (struct qos_moment){ .now_ps = SECOND }), LOAD_LIGHT);
    assert_int_equal(qos.use[0], 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_load_begins_at_its_count_of_requests),
        cmocka_unit_test(backpressure_is_the_share_of_the_last_100_samples),
        cmocka_unit_test(table_28_holds),
        cmocka_unit_test(those_over_their_shares_divide_the_surplus_as_the_specification_does),
        cmocka_unit_test(a_logical_device_without_a_share_is_over_it),
        cmocka_unit_test(a_response_counts_for_16_intervals),
        cmocka_unit_test(without_a_basis_there_is_no_limit_and_a_new_link_starts_afresh),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
