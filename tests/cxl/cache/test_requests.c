/* A Type 1 device on a link to a host: what each request and snoop puts on the wire. The expected
 * messages are those of CXL 2.0 section 3.2.4. */
#include "cxl/bench.h"

#define X 0x1000U
#define PART UINT64_C(0x8000000000FF0001)

static void check_request(enum operation first, enum operation operation, uint64_t mask,
                          const char *traffic, const char *after)
{
    struct bench *bench = BENCH("seed=1");
    struct party a = bench_device(bench, "a");
    struct party b = bench_device(bench, "b");

    op_do(b, OP_STORE_UNCACHED, X, 0x11);
    op_do(a, first, X, 0x11);
    forget_traffic(a);

    struct op *op = op_new(a, operation, X, mask, 0x22);
    op_submit(a, op);
    bench_settle(bench);
    assert_traffic(a, traffic);
    assert_string_equal(state_in(a, X), after);
    assert_int_equal(op->access.result, ACCESS_DONE);
    if (flitsim_is_load(operation))
        assert_filled(op->access.data, 0x11);
    assert_bytes(op_do(b, OP_LOAD, X, 0)->access.data, flitsim_is_store(operation) ? mask : 0, 0x22,
                 0x11);
}

TEST(each_request_gets_its_messages)
{
    /* clang-format off */
    static const struct {
        enum operation first, operation;
        uint64_t mask;
        const char *traffic, *after;
    } rows[] = {
        { OP_EVICT, OP_LOAD_UNCACHED,  WHOLE_LINE, "RdCurr Data", "I" },
        { OP_EVICT, OP_LOAD_OWN,       WHOLE_LINE, "RdOwn GO-E Data", "E" },
        { OP_EVICT, OP_PREFETCH_OWN,   WHOLE_LINE, "RdOwn GO-E Data", "E" },
        { OP_EVICT, OP_STORE,          PART,       "RdOwn GO-E Data", "M" },
        { OP_EVICT, OP_LOAD,           WHOLE_LINE, "RdShared GO-S Data", "S" },
        { OP_EVICT, OP_LOAD_ANY,       WHOLE_LINE, "RdAny GO-E Data", "E" },
        { OP_EVICT, OP_STORE,          WHOLE_LINE, "RdOwnNoData GO-E", "M" },
        { OP_LOAD,  OP_STORE,          PART,       "RdOwnNoData GO-E", "M" },
        { OP_EVICT, OP_STORE_UNCACHED, WHOLE_LINE, "ItoMWr GO_WritePull Data", "I" },
        { OP_EVICT, OP_STORE_THROUGH,  WHOLE_LINE, "MemWr GO_WritePull Data", "I" },
        { OP_EVICT, OP_FLUSH,          WHOLE_LINE, "CLFlush GO-I", "I" },
        { OP_STORE, OP_EVICT,          WHOLE_LINE, "DirtyEvict GO_WritePull Data", "I" },
        { OP_LOAD,  OP_EVICT,          WHOLE_LINE, "CleanEvictNoData GO-I", "I" },
        { OP_EVICT, OP_STORE_WEAK,     PART,       "WOWrInv Fast_GO_WritePull Data+BE ExtCmp", "I" },
        { OP_EVICT, OP_STORE_WEAK,     0,          "WOWrInv Fast_GO_WritePull Data+BE ExtCmp", "I" },
        { OP_EVICT, OP_STORE_WEAK,     WHOLE_LINE, "WOWrInvF Fast_GO_WritePull Data ExtCmp", "I" },
        { OP_EVICT, OP_STORE_ORDERED,  WHOLE_LINE, "WrInv WritePull Data GO-I", "I" },
        { OP_EVICT, OP_STORE_UNCACHED, PART,       "WrInv WritePull Data+BE GO-I", "I" },
        { OP_EVICT, OP_FLUSH_CACHE,    WHOLE_LINE, "CacheFlushed GO-I", "I" },
        /* Hits, and requests that may leave only from I. */
        { OP_LOAD,     OP_LOAD,        WHOLE_LINE, "", "S" },
        { OP_LOAD_OWN, OP_STORE,       PART,       "", "M" },
        { OP_STORE, OP_FLUSH,          WHOLE_LINE, "DirtyEvict GO_WritePull Data CLFlush GO-I", "I" },
        { OP_LOAD,  OP_STORE_ORDERED,  PART,
          "CleanEvictNoData GO-I WrInv WritePull Data+BE GO-I", "I" },
    };
    /* clang-format on */

    for (size_t i = 0; i < COUNT_OF(rows); i++)
        check_request(rows[i].first, rows[i].operation, rows[i].mask, rows[i].traffic,
                      rows[i].after);
}

TEST(random_choices_reach_each_way_to_evict_a_clean_line)
{
    static const char *const ways[] = { "", "CleanEvictNoData GO-I", "CleanEvict GO_WritePull Data",
                                        "CleanEvict GO_WritePull_Drop" };
    struct party a = bench_device(
        BENCH("components.a.random_choices=true", "components.cpu.random_choices=true"), "a");
    unsigned seen = 0;

    for (size_t i = 0; i < 60; i++) {
        size_t way = 0;

        op_do(a, OP_LOAD_OWN, X, 0);
        forget_traffic(a);
        op_do(a, OP_EVICT, X, 0);
        while (strcmp(ways[way], flitsim_text_string(&a.tap->words)) != 0)
            assert_true(++way < COUNT_OF(ways));
        seen |= 1U << way;
    }
    assert_int_equal(seen, 0xF);
}

TEST(each_snoop_gets_its_answer)
{
    /* clang-format off */
    static const struct {
        enum operation holder, asker;
        const char *snoop, *after, *request;
    } rows[] = {
        { OP_LOAD,     OP_LOAD,          "",                       "S", "RdShared GO-S Data" },
        { OP_LOAD,     OP_LOAD_ANY,      "",                       "S", "RdAny GO-S Data" },
        { OP_LOAD,     OP_LOAD_OWN,      "SnpInv RspIHitSE",       "I", "RdOwn GO-E Data" },
        { OP_LOAD_OWN, OP_LOAD,          "SnpData RspSHitSE",      "S", "RdShared GO-S Data" },
        { OP_LOAD_OWN, OP_LOAD_UNCACHED, "SnpCur RspVHitV",        "E", "RdCurr Data" },
        { OP_STORE,    OP_LOAD,          "SnpData RspSFwdM Data",  "S", "RdShared GO-S Data" },
        { OP_STORE,    OP_LOAD_OWN,      "SnpInv RspIFwdM Data",   "I", "RdOwn GO-M Data" },
        { OP_STORE,    OP_LOAD_UNCACHED, "SnpCur RspVFwdV Data",   "M", "RdCurr Data" },
    };
    /* clang-format on */

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct bench *bench = BENCH("seed=1");
        struct party a = bench_device(bench, "a");
        struct party b = bench_device(bench, "b");

        op_do(a, rows[i].holder, X, 0x33);
        forget_traffic(a);
        assert_filled(op_do(b, rows[i].asker, X, 1)->access.data,
                      rows[i].holder == OP_STORE ? 0x33 : 0);
        assert_traffic(a, rows[i].snoop);
        assert_traffic(b, rows[i].request);
        assert_string_equal(state_in(a, X), rows[i].after);
    }
}

TEST(a_partial_write_merges_with_dirty_data_in_every_memory)
{
    static const char *const memories[] = { "cpu", "mem", "gpu" };

    for (size_t i = 0; i < COUNT_OF(memories); i++) {
        struct bench *bench = BENCH("seed=1");
        struct party a = bench_device(bench, "a");
        struct party b = bench_device(bench, "b");
        uint64_t line = bench_base(bench, memories[i]) + X;

        op_do(b, OP_STORE, line, 0x11);
        op_submit(a, op_new(a, OP_STORE_WEAK, line, PART, 0x22));
        bench_settle(bench);
        assert_int_equal(a.tap->messages[2].byte_enables, PART);
        assert_bytes(op_do(b, OP_LOAD, line, 0)->access.data, PART, 0x22, 0x11);
    }
}

/* The core's store reaches the Home agent long before the device's evict. */
TEST(an_evict_that_a_snoop_has_hit_sends_bogus_data)
{
    struct bench *bench = BENCH("seed=1");
    struct party a = bench_device(bench, "a");
    struct party core = bench_core(bench, "cpu", 0);

    op_do(a, OP_STORE, X, 0x11);
    forget_traffic(a);
    op_start(a, OP_EVICT, X, 0);
    op_do(core, OP_STORE_UNCACHED, X, 0x22);
    assert_traffic(a, "DirtyEvict SnpInv RspIFwdM Data GO_WritePull Data+Bogus");
    assert_filled(op_do(a, OP_LOAD, X, 0)->access.data, 0x22);
}

TEST(a_flushed_cache_is_not_snooped_until_it_caches_again)
{
    struct bench *bench = BENCH("components.cpu.snoop_filter=none");
    struct party a = bench_device(bench, "a");
    struct party b = bench_device(bench, "b");

    op_do(a, OP_STORE, X, 0x11);
    forget_traffic(a);
    op_do(a, OP_FLUSH_CACHE, 0, 0);
    assert_traffic(a, "DirtyEvict GO_WritePull Data CacheFlushed GO-I");
    op_do(a, OP_LOAD_UNCACHED, X, 0);
    assert_filled(op_do(b, OP_LOAD_OWN, X, 0)->access.data, 0x11);
    assert_traffic(a, "RdCurr Data");
    op_do(a, OP_LOAD, 0, 0);
    op_do(b, OP_FLUSH, X, 0);
    assert_traffic(a, "RdShared GO-S Data SnpInv RspIHitI");
}

TEST(a_contended_counter_is_exact)
{
    struct bench *bench = BENCH("seed=1");
    struct party parties[] = { bench_device(bench, "a"), bench_device(bench, "gpu"),
                               bench_core(bench, "cpu", 0) };
    struct op *ops[60];
    uint64_t seen = 0;

    for (size_t i = 0; i < COUNT_OF(ops); i++) {
        ops[i] = op_new(parties[i % 3], OP_ATOMIC, X, 0, 0xEE);
        ops[i]->atomic = (struct atomic){ ATOMIC_ADD, 5, 2, { 1 }, { 0 } };
        op_submit(parties[i % 3], ops[i]);
        flitsim_clock_run(&bench->sim->clock, NEVER, 10);
    }
    bench_settle(bench);
    for (size_t i = 0; i < COUNT_OF(ops); i++)
        seen |= UINT64_C(1) << ops[i]->access.data[5];
    assert_int_equal(seen, flitsim_ones(60));
    assert_bytes(op_do(parties[0], OP_LOAD, X, 0)->access.data, 1 << 5, 60, 0);
}

TEST(hits_have_the_latency_and_bandwidth_of_the_cache)
{
    struct party a =
        bench_device(BENCH("components.a.cache={latency: 7ns, bandwidth: 32GB/s}"), "a");

    op_do(a, OP_LOAD_OWN, X, 0);
    for (size_t i = 0; i < 100; i++)
        op_start(a, OP_LOAD, X, 0);
    assert_int_equal(op_do(a, OP_STORE, X, 0)->latency_ps, (100 * 2 + 7) * NS);
    assert_int_equal(op_do(a, OP_LOAD, X, 0)->latency_ps, 7 * NS);
    assert_int_equal(a.agent->stats.hits, 102);
    assert_int_equal(a.agent->stats.misses, 1);
}

TEST(misses_wait_for_a_tracker)
{
    struct party a = bench_device(BENCH("components.a.cache={misses: 2}"), "a");
    struct op *ops[3];

    for (size_t i = 0; i < COUNT_OF(ops); i++)
        ops[i] = op_start(a, OP_LOAD, i * LINE_BYTES, 0);
    assert_traffic(a, "RdShared RdShared");
    bench_settle(a.bench);
    assert_near((double)ops[2]->access.journey.spent_ps[STAGE_CACHE_WAIT],
                (double)(ops[0]->latency_ps - 10 * NS), 0.01);
}

TEST(a_full_set_evicts_the_line_used_longest_ago)
{
    struct party a = bench_device(BENCH("components.a.cache={size: 128B, ways: 2}"), "a");

    op_do(a, OP_STORE, 0, 1);
    op_do(a, OP_STORE, 64, 2);
    op_do(a, OP_LOAD, 0, 0);
    op_do(a, OP_LOAD, 128, 0);
    assert_string_equal(state_in(a, 0), "M");
    assert_string_equal(state_in(a, 64), "I");
    assert_int_equal(a.agent->stats.writebacks, 1);
    assert_filled(op_do(a, OP_LOAD, 64, 0)->access.data, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_request_gets_its_messages),
        cmocka_unit_test(random_choices_reach_each_way_to_evict_a_clean_line),
        cmocka_unit_test(each_snoop_gets_its_answer),
        cmocka_unit_test(a_partial_write_merges_with_dirty_data_in_every_memory),
        cmocka_unit_test(an_evict_that_a_snoop_has_hit_sends_bogus_data),
        cmocka_unit_test(a_flushed_cache_is_not_snooped_until_it_caches_again),
        cmocka_unit_test(a_contended_counter_is_exact),
        cmocka_unit_test(hits_have_the_latency_and_bandwidth_of_the_cache),
        cmocka_unit_test(misses_wait_for_a_tracker),
        cmocka_unit_test(a_full_set_evicts_the_line_used_longest_ago),
    };

    return cmocka_run_group_tests(tests, NULL, bench_teardown);
}
