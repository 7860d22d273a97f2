/* The cache, with real data, against a plain list for each set. */
#include "workload/cache.h"

#include "base/random.h"
#include "workload/plain_memory.h"

#define HIT_PS (10 * NS)
#define MOST_WAYS 8U

struct caching {
    struct plain_memory *below;
    struct cache *cache;
    struct random random;
    uint64_t open;
    uint8_t truth[PLAIN_LINES][LINE_BYTES];
};

struct checked {
    struct access access;
    struct caching *caching;
    uint64_t issued_ps;
    uint64_t latency_ps;
    uint8_t expected[LINE_BYTES];
};

static void start(struct caching *caching, uint64_t sets, uint64_t ways, uint64_t misses)
{
    struct cache_config config = {
        .size_bytes = sets * ways * LINE_BYTES, .ways = ways, .latency_ps = HIT_PS, .misses = misses
    };

    *caching = (struct caching){ .below = plain_memory_new() };
    caching->cache = flitsim_cache_new(&caching->below->sim, &config, &caching->below->memory);
    assert_non_null(caching->cache);
}

static void check(struct access *access)
{
    struct checked *checked = CONTAINER_OF(access, struct checked, access);
    uint64_t stages_ps = 0;

    checked->caching->open--;
    checked->latency_ps = flitsim_now(&checked->caching->below->sim) - checked->issued_ps;
    for (size_t stage = 0; stage < STAGE_COUNT; stage++)
        stages_ps += access->journey.spent_ps[stage];
    assert_int_equal(stages_ps, checked->latency_ps);
    if (!access->write && access->result == ACCESS_DONE)
        assert_memory_equal(access->data, checked->expected, LINE_BYTES);
}

static struct checked *submit(struct caching *caching, uint64_t line, bool write)
{
    struct sim *sim = &caching->below->sim;
    struct checked *checked = ARENA_NEW(&sim->arena, struct checked);

    assert_non_null(checked);
    struct access *access = &checked->access;
    access->address = line * LINE_BYTES;
    access->mask = write && line % 2 == 0 ? flitsim_random_next(&caching->random) : WHOLE_LINE;
    access->write = write;
    access->complete = check;
    for (size_t at = 0; write && at < LINE_BYTES; at++) {
        access->data[at] = (uint8_t)flitsim_random_next(&caching->random);
        if (access->mask >> at & 1)
            caching->truth[line][at] = access->data[at];
    }
    memcpy(checked->expected, caching->truth[line], LINE_BYTES);
    checked->caching = caching;
    checked->issued_ps = flitsim_now(sim);
    flitsim_journey_begin(&access->journey, checked->issued_ps);
    caching->open++;
    flitsim_submit(&caching->cache->memory, access);
    return checked;
}

/* Most recent first. */
struct plain_set {
    size_t count;
    struct plain_way {
        uint64_t line;
        bool dirty;
    } ways[MOST_WAYS];
};

/* Returns whether it hits. */
static bool use(struct plain_set *set, size_t ways, struct plain_way used,
                struct cache_stats *stats)
{
    size_t at = 0;

    while (at < set->count && set->ways[at].line != used.line)
        at++;
    bool hit = at < set->count;
    if (hit)
        used.dirty |= set->ways[at].dirty;
    else if (set->count < ways)
        set->count++;
    else
        stats->writebacks += set->ways[--at].dirty;
    memmove(set->ways + 1, set->ways, at * sizeof(used));
    set->ways[0] = used;
    stats->hits += hit;
    stats->misses += !hit;
    return hit;
}

static const uint64_t shapes[][2] = { { 1, 1 }, { 1, 8 }, { 8, 1 }, { 4, 4 }, { 5, 3 } };

TEST(one_access_at_a_time_hits_just_when_lru_does)
{
    static struct caching caching;

    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        uint64_t sets = shapes[i][0];
        uint64_t ways = shapes[i][1];
        struct plain_set model[8] = { 0 };
        struct cache_stats stats = { 0 };

        start(&caching, sets, ways, 4);
        for (unsigned k = 0; k < 3000; k++) {
            uint64_t line = flitsim_random_below(&caching.random, 2 * sets * ways);
            bool write = flitsim_random_below(&caching.random, 3) == 0;
            bool hit = use(&model[line % sets], ways, (struct plain_way){ line, write }, &stats);
            struct checked *checked = submit(&caching, line, write);

            plain_memory_settle(caching.below);
            assert_int_equal(checked->latency_ps, hit ? HIT_PS : HIT_PS + PLAIN_LATENCY_PS);
            assert_int_equal(caching.below->counts[true], stats.writebacks);
        }
        assert_memory_equal(&caching.cache->stats, &stats, sizeof(stats));
        assert_int_equal(caching.below->counts[false], stats.misses);
        plain_memory_free(caching.below);
    }
}

TEST(many_accesses_at_once_get_the_right_data_within_the_limit_of_misses)
{
    static struct caching caching;

    for (size_t i = 0; i < 2 * COUNT_OF(shapes); i++) {
        uint64_t lines = shapes[i / 2][0] * shapes[i / 2][1];
        uint64_t misses = 1 + i % 2 * 2;

        start(&caching, shapes[i / 2][0], shapes[i / 2][1], misses);
        for (unsigned k = 0; k < 3000; k++) {
            uint64_t line = flitsim_random_below(&caching.random, 2 * lines);

            (void)submit(&caching, line, flitsim_random_below(&caching.random, 2) == 0);
            flitsim_clock_run(&caching.below->sim.clock, NEVER,
                              flitsim_random_below(&caching.random, 5));
        }
        plain_memory_settle(caching.below);
        assert_int_equal(caching.open, 0);
        assert_int_equal(caching.cache->stats.hits + caching.cache->stats.misses, 3000);
        assert_int_equal(caching.below->most_in_flight[false], min_u64(misses, lines));
        assert_in_range(caching.below->most_in_flight[true], 1, misses);
        plain_memory_free(caching.below);
    }
}

TEST(accesses_to_a_line_on_its_way_share_one_fill)
{
    static struct caching caching;

    start(&caching, 4, 4, 1);
    (void)submit(&caching, 1, true);
    struct checked *same = submit(&caching, 1, false);
    struct checked *other = submit(&caching, 2, false);
    plain_memory_settle(caching.below);

    assert_int_equal(caching.below->counts[false], 2);
    assert_int_equal(same->latency_ps, PLAIN_LATENCY_PS + HIT_PS);
    assert_int_equal(other->latency_ps, 2 * PLAIN_LATENCY_PS + HIT_PS);
    assert_int_equal(other->access.journey.spent_ps[STAGE_CACHE_WAIT], PLAIN_LATENCY_PS);
    plain_memory_free(caching.below);
}

TEST(a_poisoned_line_fails_those_that_wait_and_is_not_kept)
{
    static struct caching caching;

    start(&caching, 1, 1, 1);
    caching.below->poisoned = 3 * LINE_BYTES;
    (void)submit(&caching, 1, true);
    struct checked *failed[] = { submit(&caching, 3, false), NULL };
    failed[1] = submit(&caching, 3, false);
    plain_memory_settle(caching.below);
    for (size_t i = 0; i < COUNT_OF(failed); i++)
        assert_int_equal(failed[i]->access.result, ACCESS_POISONED);

    caching.below->poisoned = NEVER;
    struct checked *cured = submit(&caching, 3, false);
    (void)submit(&caching, 1, false);
    plain_memory_settle(caching.below);
    assert_int_equal(cured->access.result, ACCESS_DONE);
    assert_int_equal(caching.below->counts[false], 4);
    plain_memory_free(caching.below);
}

TEST(a_store_to_all_of_a_poisoned_line_cures_it)
{
    static struct caching caching;

    start(&caching, 1, 1, 1);
    caching.below->poisoned = 3 * LINE_BYTES;
    const struct checked *before = submit(&caching, 3, false);
    const struct checked *store = submit(&caching, 3, true);
    const struct checked *after = submit(&caching, 3, false);
    plain_memory_settle(caching.below);
    assert_int_equal(before->access.result, ACCESS_POISONED);
    assert_int_equal(store->access.result, ACCESS_DONE);
    assert_int_equal(after->access.result, ACCESS_DONE);
    plain_memory_free(caching.below);
}

TEST(a_line_whose_write_back_failed_reads_as_poison_until_it_is_written)
{
    static struct caching caching;

    start(&caching, 1, 1, 1);
    for (int round = 0; round < 2; round++) {
        caching.below->fails_writes = round == 0;
        (void)submit(&caching, 3, true);
        (void)submit(&caching, 1, false);
        const struct checked *load = submit(&caching, 3, false);
        plain_memory_settle(caching.below);
        assert_int_equal(load->access.result, round == 0 ? ACCESS_POISONED : ACCESS_DONE);
    }
    plain_memory_free(caching.below);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_access_at_a_time_hits_just_when_lru_does),
        cmocka_unit_test(many_accesses_at_once_get_the_right_data_within_the_limit_of_misses),
        cmocka_unit_test(accesses_to_a_line_on_its_way_share_one_fill),
        cmocka_unit_test(a_poisoned_line_fails_those_that_wait_and_is_not_kept),
        cmocka_unit_test(a_store_to_all_of_a_poisoned_line_cures_it),
        cmocka_unit_test(a_line_whose_write_back_failed_reads_as_poison_until_it_is_written),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
