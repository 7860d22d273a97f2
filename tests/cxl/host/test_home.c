/* The Home agent: its snoop filter, its limits, its sockets and the memories behind it. */
#include "cxl/bench.h"

#define X 0x1000U

#define IDEAL "media: {preset: ideal, read_latency: 50ns}, snoop_filter: 4096"

static const char sockets[] =
    "components:\n"
    "  h: {kind: host, count: 3, " IDEAL ", cache: {size: 256KiB, misses: 1024}}\n"
    "  a: {kind: type1, cache: 4KiB}\n"
    "  gpu: {kind: type2, cache: 4KiB}\n"
    "links:\n"
    "  x: {ends: [h0, h1], latency: 40ns, bandwidth: 16GB/s}\n"
    "  y: {ends: [h0, h2], latency: 100ns, bandwidth: 8GB/s}\n"
    "  z: {ends: [h1, h2], latency: 70ns, bandwidth: 16GB/s}\n"
    "  la: {ends: [h0, a]}\n"
    "  lg: {ends: [h2, gpu]}\n";

static const struct home_stats *stats_of(const struct bench *bench, const char *host)
{
    return &bench_part(bench, host)->socket->stats;
}

TEST(a_filter_spares_the_snoops_that_go_to_all_without_one)
{
    for (unsigned filtered = 0; filtered < 2; filtered++) {
        struct bench *bench =
            BENCH(filtered ? "components.cpu.snoop_filter=64" : "components.cpu.snoop_filter=none");
        struct party b = bench_device(bench, "b");

        op_do(bench_device(bench, "a"), OP_STORE, X, 1);
        assert_traffic(b, filtered ? "" : "SnpInv RspIHitI");
        assert_filled(op_do(b, OP_LOAD, X, 0)->access.data, 1);
        assert_int_equal(stats_of(bench, "cpu")->snoops, filtered ? 1 : 4);
        assert_int_equal(stats_of(bench, "cpu")->needless_snoops, filtered ? 0 : 3);
    }
}

TEST(a_full_set_back_invalidates_the_line_used_longest_ago)
{
    struct bench *bench = BENCH("components.cpu.snoop_filter={entries: 4, ways: 2}");
    struct party a = bench_device(bench, "a");
    struct party b = bench_device(bench, "b");

    op_do(a, OP_LOAD, 0, 0);
    op_do(a, OP_STORE, 128, 0x44);
    op_do(a, OP_LOAD, 64, 0); /* in the other set */
    op_do(b, OP_LOAD, 0, 0);
    forget_traffic(a);
    assert_int_equal(stats_of(bench, "cpu")->back_invalidations, 0);

    op_do(b, OP_LOAD, 256, 0);
    assert_traffic(a, "SnpInv RspIFwdM Data");
    assert_string_equal(state_in(a, 128), "I");
    assert_filled(op_do(b, OP_LOAD, 128, 0)->access.data, 0x44);
    assert_string_equal(state_in(a, 0), "I");
    assert_string_equal(state_in(b, 0), "I");
    assert_string_equal(state_in(a, 64), "S");
    assert_int_equal(stats_of(bench, "cpu")->back_invalidations, 2);
}

TEST(a_back_invalidation_that_leaves_a_sharer_is_a_violation)
{
    static const struct row lazy = { SET(HOME_IDLE), SET(BACK_INVALIDATE), SAME,
                                     .when = OTHERS_SHARE };
    struct party a = bench_device(BENCH("components.cpu.snoop_filter=1"), "a");

    flitsim_table_patch(&bench_part(a.bench, "cpu")->socket->chooser.table, &lazy);
    op_do(a, OP_LOAD, 0, 0);
    op_start(a, OP_LOAD, 64, 0);
    bench_run(a.bench);
    assert_int_equal(a.bench->sim->violation_count, 1);
    assert_string_equal(a.bench->sim->violations[0].message,
                        "cpu back-invalidated line 0x0, but a may still hold it");
}

TEST(an_evict_frees_its_entry)
{
    struct party a = bench_device(BENCH("components.cpu.snoop_filter=1"), "a");

    op_do(a, OP_LOAD, 0, 0);
    op_do(a, OP_EVICT, 0, 0);
    op_do(a, OP_LOAD, 64, 0);
    assert_int_equal(stats_of(a.bench, "cpu")->snoops, 0);
}

TEST(requests_wait_while_every_entry_of_their_set_is_busy)
{
    struct party a = bench_device(BENCH("components.cpu.snoop_filter=2"), "a");

    for (uint8_t i = 0; i < 20; i++)
        op_start(a, OP_STORE, (uint64_t)i * LINE_BYTES, i);
    bench_settle(a.bench);
    assert_int_equal(stats_of(a.bench, "cpu")->back_invalidations, 18);
    for (uint8_t i = 0; i < 20; i++)
        assert_filled(op_do(a, OP_LOAD, (uint64_t)i * LINE_BYTES, 0)->access.data, i);
}

TEST(requests_wait_when_the_uqids_run_out)
{
    struct bench *bench = BENCH("components.cpu.snoop_filter=16384",
                                "components.cpu.cache={size: 1MiB, misses: 4096}",
                                "components.cpu.media={preset: ideal, read_latency: 1us}");
    struct party cores[] = { bench_core(bench, "cpu", 0), bench_core(bench, "cpu", 1) };
    static struct op *loads[6000];
    size_t first_round = 0;

    for (size_t i = 0; i < COUNT_OF(loads); i++)
        loads[i] = op_start(cores[i % 2], OP_LOAD, i * LINE_BYTES, 0);
    bench_settle(bench);
    for (size_t i = 0; i < COUNT_OF(loads); i++) {
        first_round += loads[i]->latency_ps < 2 * US;
        assert_true(loads[i]->latency_ps < 3 * US);
    }
    assert_int_equal(first_round, 4096);
}

TEST(requests_for_one_line_are_served_in_turn)
{
    struct bench *bench = BENCH("seed=1");
    struct party a = bench_device(bench, "a");
    struct party b = bench_device(bench, "b");

    op_start(a, OP_LOAD, X, 0);
    const struct op *second = op_do(b, OP_LOAD_OWN, X, 0);
    assert_traffic(a, "RdShared GO-S Data SnpInv RspIHitSE");
    assert_int_equal(stats_of(bench, "cpu")->conflicts, 1);
    assert_true(second->access.journey.spent_ps[STAGE_ORDER_WAIT] > 65 * NS);
    assert_true(second->access.journey.spent_ps[STAGE_SNOOPS] > 100 * NS);
}

/* A request is 16 bytes on a socket link. Its GO is 16 more, and then its data 80. */
TEST(each_socket_link_adds_its_own_latency)
{
    struct bench *bench = bench_new(sockets, NULL);
    struct party core = bench_core(bench, "h0", 0);
    uint64_t local_ps = (65 + 50 + 20 + 10) * NS;

    assert_int_equal(op_do(core, OP_LOAD, bench_base(bench, "h0"), 0)->latency_ps, local_ps);
    assert_int_equal(op_do(core, OP_LOAD, bench_base(bench, "h1"), 0)->latency_ps,
                     local_ps + (2 * 40 + 112 / 16) * NS);

    const struct op *far = op_do(core, OP_LOAD, bench_base(bench, "h2"), 0);
    assert_int_equal(far->latency_ps, local_ps + (2 * 100 + 112 / 8) * NS);
    assert_int_equal(far->access.journey.spent_ps[STAGE_SOCKET], far->latency_ps - local_ps);
    assert_int_equal(stats_of(bench, "h2")->requests, 1);
}

TEST(a_socket_link_limits_the_bandwidth)
{
    struct bench *bench = bench_new(sockets, NULL);
    struct party core = bench_core(bench, "h0", 0);
    uint64_t base = bench_base(bench, "h1");
    const struct op *first = op_start(core, OP_LOAD, base, 0);
    const struct op *last = first;

    for (uint64_t i = 1; i <= 1000; i++)
        last = op_start(core, OP_LOAD, base + i * LINE_BYTES, 0);
    bench_settle(bench);
    assert_int_equal(last->latency_ps - first->latency_ps, 1000 * (96 / 16) * NS);
}

TEST(a_snoop_crosses_from_the_home_socket_to_a_third)
{
    struct bench *bench = bench_new(sockets, NULL);
    struct party a = bench_device(bench, "a");
    uint64_t line = bench_base(bench, "h1");

    op_do(bench_core(bench, "h2", 0), OP_STORE, line, 0x66);
    const struct op *load = op_do(a, OP_LOAD, line, 0);
    assert_filled(load->access.data, 0x66);
    /* There and back, the Home agent, the cache, and a snoop, an answer and data at 16 GB/s. */
    assert_int_equal(load->access.journey.spent_ps[STAGE_SNOOPS],
                     (2 * 70 + 20 + 10 + 112 / 16) * NS);
    assert_int_equal(stats_of(bench, "h1")->snoops, 1);
}

TEST(a_device_reaches_type3_memory)
{
    struct bench *bench = BENCH("seed=1");
    struct party a = bench_device(bench, "a");
    struct party mem = bench_device(bench, "mem");
    uint64_t line = bench_base(bench, "mem") + X;

    op_do(a, OP_STORE, line, 0x77);
    assert_traffic(mem, "");
    op_do(a, OP_EVICT, line, 0);
    assert_filled(op_do(a, OP_LOAD, line, 0)->access.data, 0x77);
    assert_traffic(mem, "MemWr/I/- Cmp MemRd/-/- MemData");
}

TEST(a_device_reaches_type2_memory_on_another_socket)
{
    struct bench *bench = bench_new(sockets, NULL);
    struct party a = bench_device(bench, "a");
    struct party gpu = bench_device(bench, "gpu");
    uint64_t line = bench_base(bench, "gpu") + X;

    op_do(gpu, OP_STORE, line, 0x11);
    forget_traffic(gpu);
    assert_filled(op_do(a, OP_LOAD, line, 0)->access.data, 0x11);
    assert_traffic(gpu, "MemRd/S/SnpData Cmp-S MemData");
    op_do(a, OP_STORE, line, 0x22);
    assert_traffic(gpu, "MemInv/A/SnpInv Cmp-E");
    assert_filled(op_do(gpu, OP_LOAD, line, 0)->access.data, 0x22);
    assert_traffic(gpu, "RdShared MemWr/S/- Cmp MemRdFwd/S/-");
}

TEST(no_snoop_is_still_on_its_way_when_cache_flushed_has_its_go)
{
    struct bench *bench = BENCH("components.cpu.snoop_filter=none", "links.la.reorder=1us");
    struct party a = bench_device(bench, "a");
    struct party core = bench_core(bench, "cpu", 0);

    for (size_t round = 0; round < 10; round++) {
        op_do(a, OP_LOAD, X, 0);
        op_do(a, OP_EVICT, X, 0);

        uint64_t snoops = a.agent->stats.snoops;
        const struct op *flush = op_start(a, OP_FLUSH_CACHE, 0, 0);
        for (uint64_t i = 1; i <= 30; i++)
            op_start(core, OP_FLUSH, i * LINE_BYTES, 0);
        while (!flush->done && flitsim_clock_next_ps(&bench->sim->clock) != NEVER)
            flitsim_clock_run(&bench->sim->clock, NEVER, 1);
        assert_int_equal(a.agent->stats.snoops, snoops + 30);
        bench_settle(bench);
    }
}

TEST(cache_flushed_also_covers_lines_that_went_in_silence)
{
    struct bench *bench = BENCH("components.a.random_choices=true");
    struct party a = bench_device(bench, "a");

    for (uint64_t i = 1; i <= 20; i++)
        op_do(a, OP_LOAD, i * LINE_BYTES, 0);
    op_do(a, OP_FLUSH_CACHE, 0, 0);
    assert_in_range(a.agent->stats.requests[CLEAN_EVICT_NO_DATA], 1, 19);
    for (uint64_t i = 1; i <= 20; i++)
        op_do(bench_device(bench, "b"), OP_STORE, i * LINE_BYTES, 1);
    assert_int_equal(a.agent->stats.snoops, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_filter_spares_the_snoops_that_go_to_all_without_one),
        cmocka_unit_test(a_full_set_back_invalidates_the_line_used_longest_ago),
        cmocka_unit_test(a_back_invalidation_that_leaves_a_sharer_is_a_violation),
        cmocka_unit_test(an_evict_frees_its_entry),
        cmocka_unit_test(requests_wait_while_every_entry_of_their_set_is_busy),
        cmocka_unit_test(requests_wait_when_the_uqids_run_out),
        cmocka_unit_test(requests_for_one_line_are_served_in_turn),
        cmocka_unit_test(each_socket_link_adds_its_own_latency),
        cmocka_unit_test(a_socket_link_limits_the_bandwidth),
        cmocka_unit_test(a_snoop_crosses_from_the_home_socket_to_a_third),
        cmocka_unit_test(a_device_reaches_type3_memory),
        cmocka_unit_test(a_device_reaches_type2_memory_on_another_socket),
        cmocka_unit_test(no_snoop_is_still_on_its_way_when_cache_flushed_has_its_go),
        cmocka_unit_test(cache_flushed_also_covers_lines_that_went_in_silence),
    };

    return cmocka_run_group_tests(tests, NULL, bench_teardown);
}
