/* The DRAM model: its timing rules, its scheduling, and its bandwidth beside DRAMsim3's. */
#include "media/rig.h"
#include "support/test.h"

#define CK UINT64_C(625)  /* a clock of DDR4-3200 */
#define DATA_PS (26 * CK) /* CL and the burst */
#define REFI_PS (12480 * CK)
#define RFC_PS (560 * CK)

/* Parts of an address on one channel of DDR4. */
#define COLUMN UINT64_C(64)
#define GROUP (8 * KIB)
#define BANK (4 * GROUP)
#define RANK (4 * BANK)
#define ROW (2 * RANK)

static struct media_config one_channel(void)
{
    struct media_config config = rig_preset("ddr4-3200");

    config.channels = 1;
    return config;
}

static struct rig *rig_without_refresh(void)
{
    struct media_config config = one_channel();

    config.refresh = false;
    return rig_new(&config);
}

/* After the steps, a read of `probe` has no wait if it comes at `edge_clocks`, and has one if it
 * comes a picosecond sooner. At the start, row 0 is open in the first bank of each group. */
static const struct edge {
    const char *rule;
    uint64_t probe;
    uint64_t edge_clocks;
    uint64_t opening_clocks;
    const char *kinds; /* of the steps, which come a clock apart */
    uint64_t steps[4];
} edges[] = {
    { "tCCD_S", GROUP, 4, 0, "R", { 0 } },
    { "tCCD_L", COLUMN, 8, 0, "R", { 0 } },
    { "read to another rank's read", RANK, 4 + 1, 0, "R", { 0 } },
    { "tRCD", BANK + COLUMN, 22 + 8, 0, "R", { BANK } },
    { "tRRD_S", BANK + GROUP, 6, 22, "R", { BANK } },
    { "tRRD_L", 2 * BANK, 10, 22, "R", { BANK } },
    { "tFAW",
      2 * BANK,
      34,
      22,
      "RRRR",
      { BANK, BANK + GROUP, BANK + 2 * GROUP, BANK + 3 * GROUP } },
    { "tRAS", BANK + ROW, 52, 44, "R", { BANK } },
    { "tRP", 2 * ROW, 22 + 52, 44, "R", { ROW } },
    { "tRTP", ROW, 12, 44, "R", { 0 } },
    { "tWR", ROW, 20 + 4 + 24, 44, "W", { 0 } },
    { "tWTR_S", GROUP, 20 + 4 + 4, 0, "W", { 0 } },
    { "tWTR_L", COLUMN, 20 + 4 + 12, 0, "W", { 0 } },
    { "write to another rank's read", RANK, 20 + 4 + 1 - 22, 0, "W", { 0 } },
    /* When a write went shows in the tWTR_S, of 28 clocks in all, that follows it. */
    { "read to write", 2 * GROUP, 22 + 4 + 1 - 20 + 28, 0, "RW", { 0, GROUP } },
    { "write to write", 2 * GROUP, 4 + 28, 0, "WW", { 0, GROUP } },
    { "tCCD_L_WR", GROUP, 16 + 28, 0, "WW", { 0, COLUMN } },
    { "write to another rank's write", RANK + GROUP, 4 + 1 + 28, 0, "WW", { 0, RANK } },
};

static void check_edge(const struct edge *edge, uint64_t early_ps)
{
    struct media_config config = one_channel();
    struct dram_part part = *config.part;

    /* In DDR4-3200 itself, other rules hide these. */
    part.rrd_s_ps = 6 * CK;
    part.rrd_l_ps = 10 * CK;
    part.ccd_l_wr_ps = 16 * CK;
    part.cwl_ps = 20 * CK;
    config.part = &part;
    config.write_buffer = 1;

    struct rig *rig = rig_new(&config);
    for (uint64_t i = 0; i < 8; i++)
        rig_read(rig, 0, i / 4 * RANK + i % 4 * GROUP);
    for (size_t i = 0; edge->kinds[i] != '\0'; i++)
        (edge->kinds[i] == 'W' ? rig_write : rig_read)(rig, US + i * CK, edge->steps[i]);
    uint64_t edge_ps = US + edge->edge_clocks * CK;
    const struct access *probe = rig_read(rig, edge_ps - early_ps, edge->probe);
    rig_finish(rig);

    if (probe->request.waited_ps != early_ps ||
        probe->done_ps != edge_ps + edge->opening_clocks * CK + DATA_PS)
        fail_msg("%s is off its edge", edge->rule);
    rig_free(rig);
}

TEST(each_timing_rule_holds_to_the_picosecond)
{
    for (size_t i = 0; i < COUNT_OF(edges); i++) {
        check_edge(&edges[i], 0);
        check_edge(&edges[i], 1);
    }
}

TEST(idle_reads_take_their_own_commands_and_no_wait)
{
    struct rig *rig = rig_without_refresh();
    const struct access *closed = rig_read(rig, 0, 0);
    const struct access *hit = rig_read(rig, US, COLUMN);
    const struct access *conflict = rig_read(rig, 2 * US, ROW);

    rig_finish(rig);
    assert_int_equal(closed->done_ps, 30000);
    assert_int_equal(hit->done_ps - US, 16250);
    assert_int_equal(conflict->done_ps - 2 * US, 43750);
    assert_int_equal(closed->request.waited_ps + conflict->request.waited_ps, 0);
    assert_int_equal(rig_counter(rig, "row_misses"), 1);
    assert_int_equal(rig_counter(rig, "row_hits"), 1);
    assert_int_equal(rig_counter(rig, "row_conflicts"), 1);
    assert_int_equal(rig_stats(rig).busy_ps, 3 * 2500);
    rig_free(rig);
}

TEST(idle_random_reads_take_35_to_55_ns)
{
    static const char *const names[] = { "ddr4-3200", "ddr5-4800" };

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct media_config config = rig_preset(names[i]);
        struct rig *rig = rig_new(&config);

        rig_run(rig, (struct traffic){ .requests = 20000,
                                       .outstanding = 1,
                                       .read_percent = 100,
                                       .footprint_bytes = GIB,
                                       .pause_ps = 400 * NS });
        assert_in_range(rig->read_sum_ps / rig->read_count, 35 * NS, 55 * NS);
        rig_free(rig);
    }
}

TEST(ranks_refresh_in_turn_and_idle_time_costs_no_event)
{
    struct media_config config = one_channel();
    struct rig *rig = rig_new(&config);
    uint64_t late_ps = 100000000 * REFI_PS;

    /* A row that is open is closed first, and is a miss afterwards. */
    rig_read(rig, 0, 0);
    const struct access *first = rig_read(rig, REFI_PS / 2, 0);
    const struct access *spared = rig_read(rig, REFI_PS / 2, RANK);
    const struct access *early = rig_read(rig, late_ps + RFC_PS - 1, RANK);
    const struct access *on_time = rig_read(rig, late_ps + REFI_PS + REFI_PS + RFC_PS, RANK);
    rig_finish(rig);

    assert_int_equal(first->request.waited_ps, 22 * CK + RFC_PS);
    assert_int_equal(spared->request.waited_ps, 0);
    assert_int_equal(early->request.waited_ps, 1);
    assert_int_equal(on_time->request.waited_ps, 0);
    assert_int_equal(rig_counter(rig, "row_misses"), 5);
    assert_int_equal(rig->sim.clock.fired, 2 * 5); /* the rig's and the controller's */
    rig_free(rig);
}

TEST(refresh_costs_a_lone_rank_its_share_of_the_time)
{
    struct media_config config = rig_preset("ddr5-4800");
    double with = rig_saturate(&config, LINE_BYTES, 100);

    config.refresh = false;
    double without = rig_saturate(&config, LINE_BYTES, 100);
    assert_near(without, 76.8, 0.01);
    /* tRFC, with the tRP before it and the tRCD after, in each tREFI. */
    assert_near(1 - with / without, (295 + 2 * 15.8) / 3900, 0.1);
}

TEST(writes_are_posted_merged_and_read_back_from_the_buffer)
{
    struct rig *rig = rig_without_refresh();
    const struct access *write = rig_write(rig, 0, 0);
    const struct access *again = rig_write(rig, US, 0);
    const struct access *read = rig_read(rig, 2 * US, 0);

    rig_finish(rig);
    assert_int_equal(write->done_ps, 0);
    assert_int_equal(again->done_ps, US);
    assert_int_equal(read->done_ps, 2 * US + DATA_PS);
    assert_int_equal(rig_counter(rig, "write_buffer_hits"), 2);
    assert_int_equal(rig_stats(rig).busy_ps, 0);
    rig_free(rig);
}

TEST(writes_drain_in_a_batch)
{
    struct rig *rig = rig_without_refresh();

    for (uint64_t i = 0; i < 35; i++)
        rig_write(rig, i * US, i * COLUMN);
    rig_finish(rig);
    assert_int_equal(rig_stats(rig).busy_ps, 0);
    rig_write(rig, MS, 35 * COLUMN);
    rig_finish(rig);
    assert_int_equal(rig_stats(rig).busy_ps, (36 - 12) * 2500);
    rig_free(rig);
}

TEST(a_full_write_buffer_pushes_back)
{
    struct rig *rig = rig_without_refresh();

    for (uint64_t i = 0; i < 49; i++)
        rig_write(rig, 0, i * COLUMN);
    rig_finish(rig);
    assert_int_equal(rig->accesses[47].done_ps, 0);
    assert_int_equal(rig->accesses[48].done_ps, 22 * CK);
    assert_int_equal(rig->accesses[48].request.waited_ps, 22 * CK);
    rig_free(rig);
}

TEST(row_hits_pass_an_older_read_but_only_so_often)
{
    struct rig *rig = rig_without_refresh();

    rig_read(rig, 0, 0);
    const struct access *conflict = rig_read(rig, 0, ROW);
    for (uint64_t i = 1; i <= 100; i++)
        rig_read(rig, 0, i * COLUMN);
    rig_finish(rig);
    assert_true(rig->accesses[1 + 16].done_ps < conflict->done_ps);
    assert_true(rig->accesses[1 + 17].done_ps > conflict->done_ps);
    rig_free(rig);
}

/* Back-to-back hits on one rank are always ready sooner than anything on the other. */
static void check_stream_lets_a_read_by(const struct access *(*stream)(struct rig *, uint64_t,
                                                                       uint64_t),
                                        uint64_t address)
{
    struct rig *rig = rig_without_refresh();
    const struct access *lone = NULL;

    for (uint64_t i = 0; i < 512; i++) {
        stream(rig, i * 3 * CK, i % 4 * GROUP + i / 4 * COLUMN);
        if (i == 60)
            lone = rig_read(rig, i * 3 * CK, address);
    }
    rig_finish(rig);
    assert_in_range(lone->done_ps, 0, 150 * 4 * CK);
    rig_free(rig);
}

TEST(a_stream_starves_no_read)
{
    check_stream_lets_a_read_by(rig_read, RANK);
    check_stream_lets_a_read_by(rig_write, BANK);
}

/* Measured with DRAMsim3 (commit 2981759) and its configs/DDR4_8Gb_x8_3200.ini. */
TEST(ddr4_bandwidth_agrees_with_dramsim3)
{
    static const struct {
        uint64_t stride_bytes;
        uint64_t read_percent;
        double gb_per_s;
    } figures[] = {
        { 0, 100, 20.6 }, { 0, 67, 18.9 }, { 0, 50, 19.0 }, { 64, 100, 17.0 }, { 64, 67, 17.5 },
    };
    struct media_config one = one_channel();
    struct media_config two = rig_preset("ddr4-3200");

    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        assert_near(rig_saturate(&one, figures[i].stride_bytes, figures[i].read_percent),
                    figures[i].gb_per_s, 0.05);
        assert_near(rig_saturate(&two, figures[i].stride_bytes, figures[i].read_percent),
                    2 * figures[i].gb_per_s, 0.05);
    }
}

TEST(interleaving_keeps_every_bus_busy_at_any_stride)
{
    static const uint64_t strides[] = { 64, 256, 4 * KIB, 512 * KIB };
    struct media_config config = rig_preset("ddr5-4800");

    config.channels = 3;
    for (size_t i = 0; i < COUNT_OF(strides); i++)
        assert_true(rig_saturate(&config, strides[i], 100) > 0.75 * 3 * 38.4);
}

TEST(a_request_costs_one_event)
{
    struct media_config config = rig_preset("ddr5-4800");
    struct rig *rig = rig_new(&config);

    rig_run(rig, (struct traffic){ .requests = 50000,
                                   .outstanding = 256,
                                   .read_percent = 67,
                                   .footprint_bytes = GIB });
    assert_near((double)rig->sim.clock.fired, 2 * 50000, 0.01); /* half are the rig's */
    rig_free(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_timing_rule_holds_to_the_picosecond),
        cmocka_unit_test(idle_reads_take_their_own_commands_and_no_wait),
        cmocka_unit_test(idle_random_reads_take_35_to_55_ns),
        cmocka_unit_test(ranks_refresh_in_turn_and_idle_time_costs_no_event),
        cmocka_unit_test(refresh_costs_a_lone_rank_its_share_of_the_time),
        cmocka_unit_test(writes_are_posted_merged_and_read_back_from_the_buffer),
        cmocka_unit_test(writes_drain_in_a_batch),
        cmocka_unit_test(a_full_write_buffer_pushes_back),
        cmocka_unit_test(row_hits_pass_an_older_read_but_only_so_often),
        cmocka_unit_test(a_stream_starves_no_read),
        cmocka_unit_test(ddr4_bandwidth_agrees_with_dramsim3),
        cmocka_unit_test(interleaving_keeps_every_bus_busy_at_any_stride),
        cmocka_unit_test(a_request_costs_one_event),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
