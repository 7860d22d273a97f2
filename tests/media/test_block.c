/* Persistent memory and flash. */
#include "media/rig.h"
#include "support/test.h"

#define BLOCK UINT64_C(256)
#define READ_PS (100 * NS)
#define WRITE_PS (1000 * NS)
#define TRANSFER_PS (10 * NS)
#define CACHE_PS (5 * NS)
#define LINE_PS NS
#define MISS_PS (READ_PS + TRANSFER_PS + CACHE_PS)

/* Round numbers, on one channel. */
static struct rig *small_rig(uint64_t dies, uint64_t cache_blocks)
{
    return rig_new(&(struct media_config){
        .kind = MEDIA_BLOCK,
        .read_latency_ps = READ_PS,
        .write_latency_ps = WRITE_PS,
        .channels = 1,
        .dies = dies,
        .block_bytes = BLOCK,
        .channel_bytes_per_s = BLOCK * SECOND / TRANSFER_PS,
        .cache_bytes = cache_blocks * BLOCK,
        .cache_latency_ps = CACHE_PS,
        .cache_bytes_per_s = LINE_BYTES * SECOND / LINE_PS,
    });
}

TEST(one_fetch_serves_a_whole_block)
{
    struct rig *rig = small_rig(1, 8);
    const struct access *miss = rig_read(rig, 0, 0);
    const struct access *joined = rig_read(rig, 50 * NS, 64);
    const struct access *hit = rig_read(rig, US, 192);

    rig_finish(rig);
    assert_int_equal(miss->done_ps, MISS_PS);
    assert_int_equal(joined->done_ps, MISS_PS + LINE_PS);
    assert_int_equal(hit->done_ps, US + CACHE_PS);
    assert_int_equal(miss->request.waited_ps + hit->request.waited_ps, 0);
    assert_int_equal(rig_counter(rig, "block_reads"), 1);
    assert_int_equal(rig_stats(rig).busy_ps, READ_PS + TRANSFER_PS);
    rig_free(rig);
}

TEST(a_hit_passes_a_miss)
{
    struct rig *rig = small_rig(1, 8);

    rig_write(rig, 0, 0);
    const struct access *miss = rig_read(rig, US, BLOCK);
    const struct access *hit = rig_read(rig, US, 0);
    rig_finish(rig);
    assert_int_equal(hit->done_ps, US + CACHE_PS);
    assert_int_equal(miss->done_ps, US + MISS_PS);
    rig_free(rig);
}

TEST(a_die_does_one_job_at_a_time_and_dies_share_their_channel)
{
    for (uint64_t dies = 1; dies <= 2; dies++) {
        struct rig *rig = small_rig(dies, 8);
        uint64_t wait_ps = TRANSFER_PS + (dies == 1 ? READ_PS : 0);

        rig_read(rig, 0, 0);
        const struct access *second = rig_read(rig, 0, BLOCK);
        rig_finish(rig);
        assert_int_equal(second->done_ps, wait_ps + MISS_PS);
        assert_int_equal(second->request.waited_ps, wait_ps);
        rig_free(rig);
    }
}

TEST(a_partly_written_block_is_read_before_it_is_written)
{
    for (uint64_t lines = 3; lines <= 4; lines++) {
        struct rig *rig = small_rig(1, 1);
        uint64_t leaving_ps = TRANSFER_PS + (lines < 4 ? READ_PS + TRANSFER_PS : 0);

        for (uint64_t i = 0; i < lines; i++)
            rig_write(rig, 0, i * LINE_BYTES);
        const struct access *evictor = rig_write(rig, US, BLOCK);
        const struct access *behind = rig_read(rig, US, BLOCK + LINE_BYTES);
        rig_finish(rig);
        assert_int_equal(evictor->done_ps, US + leaving_ps + CACHE_PS);
        assert_int_equal(behind->done_ps, US + leaving_ps + WRITE_PS + MISS_PS);
        assert_int_equal(rig_counter(rig, "block_writes"), 1);
        assert_int_equal(rig_counter(rig, "read_modify_writes"), lines < 4);
        rig_free(rig);
    }
}

TEST(the_least_recently_used_block_leaves_and_a_clean_one_for_free)
{
    static const uint64_t blocks[] = { 0, 1, 0, 2, 0, 1 };
    struct rig *rig = small_rig(1, 2);

    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        rig_read(rig, i * US, blocks[i] * BLOCK);
    rig_finish(rig);
    assert_int_equal(rig->accesses[4].done_ps, 4 * US + CACHE_PS);
    assert_int_equal(rig->accesses[5].done_ps, 5 * US + MISS_PS);
    assert_int_equal(rig_counter(rig, "block_writes"), 0);
    rig_free(rig);
}

TEST(sequential_beats_random_and_reads_beat_writes)
{
    static const char *const names[] = { "rram", "3dxp" };

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct media_config config = rig_preset(names[i]);
        double sequential_reads = rig_saturate(&config, LINE_BYTES, 100);
        double sequential_writes = rig_saturate(&config, LINE_BYTES, 0);
        double random_reads = rig_saturate(&config, 0, 100);
        double random_writes = rig_saturate(&config, 0, 0);

        assert_true(sequential_reads > 1.9 * random_reads);
        assert_true(sequential_writes > 2 * random_writes);
        assert_true(sequential_reads > 2 * sequential_writes);
        assert_true(random_reads > 2 * random_writes);
    }
}

/* Izraelevitz et al., arXiv 1903.05714. The preset is not fitted to the last figure. */
TEST(six_3dxp_modules_have_the_bandwidth_of_six_optane_modules)
{
    struct media_config config = rig_preset("3dxp");

    config.channels = 6;
    config.cache_bytes = 128 * KIB;
    assert_near(rig_saturate(&config, LINE_BYTES, 100), 39.4, 0.05);
    assert_near(rig_saturate(&config, LINE_BYTES, 0), 13.9, 0.05);
    assert_near(rig_saturate(&config, 0, 100), 10.3, 0.1);
}

/* The CMM-H prototype, in arXiv 2503.22017. */
TEST(an_ssd_hits_within_a_microsecond_and_misses_in_about_70)
{
    struct media_config config = rig_preset("ssd");
    struct rig *rig = rig_new(&config);
    const struct access *miss = rig_read(rig, 0, 0);
    const struct access *hit = rig_read(rig, MS, 4032);

    rig_finish(rig);
    assert_near((double)miss->done_ps, 70e6, 0.05);
    assert_in_range(hit->done_ps - MS, 1, US);
    rig_free(rig);
}

TEST(the_busiest_resource_is_named)
{
    static const struct {
        const char *resource;
        uint64_t read_percent;
        uint64_t footprint_bytes;
    } cases[] = { { "channels", 100, GIB }, { "dies", 0, GIB }, { "cache ports", 100, 4 * KIB } };
    struct media_config config = rig_preset("3dxp");

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct rig *rig = rig_new(&config);

        rig_run(rig, (struct traffic){ .requests = 20000,
                                       .outstanding = 256,
                                       .read_percent = cases[i].read_percent,
                                       .footprint_bytes = cases[i].footprint_bytes });
        assert_string_equal(rig_stats(rig).resource, cases[i].resource);
        assert_near((double)rig_stats(rig).busy_ps, (double)flitsim_now(&rig->sim), 0.1);
        rig_free(rig);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_fetch_serves_a_whole_block),
        cmocka_unit_test(a_hit_passes_a_miss),
        cmocka_unit_test(a_die_does_one_job_at_a_time_and_dies_share_their_channel),
        cmocka_unit_test(a_partly_written_block_is_read_before_it_is_written),
        cmocka_unit_test(the_least_recently_used_block_leaves_and_a_clean_one_for_free),
        cmocka_unit_test(sequential_beats_random_and_reads_beat_writes),
        cmocka_unit_test(six_3dxp_modules_have_the_bandwidth_of_six_optane_modules),
        cmocka_unit_test(an_ssd_hits_within_a_microsecond_and_misses_in_about_70),
        cmocka_unit_test(the_busiest_resource_is_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
