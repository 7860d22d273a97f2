/* What accesses pass through: journeys, delay lines, and the order on one line. */
#include "base/random.h"
#include "sim/delay_line.h"
#include "sim/line_order.h"
#include "support/test.h"

TEST(a_journey_adds_up_the_time_between_marks)
{
    struct journey journey;

    memset(&journey, 0xFF, sizeof(journey));
    flitsim_journey_begin(&journey, 100);
    flitsim_journey_mark(&journey, STAGE_HOST, 130);
    flitsim_journey_mark(&journey, STAGE_UP, 135);
    flitsim_journey_mark(&journey, STAGE_HOST, 142);

    struct journey expected = { 142, { [STAGE_HOST] = 37, [STAGE_UP] = 5 } };
    assert_memory_equal(&journey, &expected, sizeof(journey));
}

TEST(a_follower_shares_the_end_of_its_leaders_way)
{
    struct journey leader = { 200, { [STAGE_HOST] = 50, [STAGE_MEDIA] = 30, [STAGE_UP] = 20 } };
    struct journey follower = { 165, { [STAGE_CACHE_WAIT] = 4 } };
    struct journey expected = { 200,
                                { [STAGE_CACHE_WAIT] = 4, [STAGE_MEDIA] = 15, [STAGE_UP] = 20 } };

    flitsim_journey_follow(&follower, &leader);
    assert_memory_equal(&follower, &expected, sizeof(follower));
}

TEST(a_stage_is_a_wait_if_its_name_says_so)
{
    for (size_t stage = 0; stage < STAGE_COUNT; stage++) {
        assert_non_null(flitsim_stages[stage].label);
        assert_int_equal(flitsim_stages[stage].is_wait,
                         strstr(flitsim_stages[stage].name, "_wait") != NULL);
    }
}

struct releases {
    struct clock clock;
    struct delay_line line;
    size_t count;
    uint64_t log[6][2]; /* address, time */
};

/* The first two go round again: one while the line holds others, and one once it is empty. */
static void note_release(void *owner, struct access *access)
{
    struct releases *releases = owner;

    assert_true(releases->count < COUNT_OF(releases->log));
    releases->log[releases->count][0] = access->address;
    releases->log[releases->count][1] = releases->clock.now_ps;
    if (releases->count++ % 4 == 0)
        flitsim_delay_line_add(&releases->line, access, releases->clock.now_ps + 50);
}

TEST(a_delay_line_releases_in_order_and_on_time)
{
    static const uint64_t due_ps[] = { 10, 10, 11, 40 };
    static const uint64_t expected[6][2] = { { 0, 10 }, { 1, 10 }, { 2, 11 },
                                             { 3, 40 }, { 0, 60 }, { 0, 110 } };
    static struct releases releases;
    struct access accesses[COUNT_OF(due_ps)];

    flitsim_delay_line_init(&releases.line, &releases.clock, note_release, &releases);
    for (size_t i = 0; i < COUNT_OF(accesses); i++) {
        accesses[i].address = i;
        flitsim_delay_line_add(&releases.line, &accesses[i], due_ps[i]);
    }
    flitsim_clock_run(&releases.clock, NEVER, 100);
    assert_memory_equal(releases.log, expected, sizeof(expected));
    assert_int_equal(flitsim_clock_next_ps(&releases.clock), NEVER);
}

#define ACCESSES 600U

enum progress {
    WAITING,
    IN_FLIGHT,
    OVER,
};

struct ordering {
    struct sim sim;
    struct line_order order;
    struct access accesses[ACCESSES]; /* in the order of entry */
    enum progress progress[ACCESSES];
    size_t entered;
};

/* An access is in flight just when no earlier one that is still open conflicts with it. */
static void assert_rule_holds(const struct ordering *ordering)
{
    for (size_t i = 0; i < ordering->entered; i++) {
        const struct access *access = &ordering->accesses[i];
        bool blocked = false;

        if (ordering->progress[i] == OVER)
            continue;
        for (size_t k = 0; k < i; k++)
            blocked |= ordering->progress[k] != OVER &&
                       ordering->accesses[k].address == access->address &&
                       (ordering->accesses[k].write || access->write);
        assert_int_equal(ordering->progress[i], blocked ? WAITING : IN_FLIGHT);
    }
}

static void leave(struct ordering *ordering, size_t index)
{
    struct fifo freed = flitsim_line_order_leave(&ordering->order, ordering->accesses[index].claim);

    ordering->progress[index] = OVER;
    while (!flitsim_fifo_empty(&freed))
        ordering->progress[FIFO_POP(&freed, struct access) - ordering->accesses] = IN_FLIGHT;
}

TEST(reads_of_a_line_go_together_and_writes_alone)
{
    static struct ordering ordering;
    struct random random = { 0 };

    flitsim_line_order_init(&ordering.order, &ordering.sim);
    for (size_t over = 0; over < ACCESSES;) {
        size_t index = flitsim_random_below(&random, ACCESSES + 8);

        if (index >= ACCESSES && ordering.entered < ACCESSES) {
            struct access *access = &ordering.accesses[ordering.entered];
            access->address = flitsim_random_below(&random, 3) << LINE_SHIFT;
            access->write = flitsim_random_below(&random, 4) == 0;
            ordering.progress[ordering.entered++] =
                flitsim_line_order_enter(&ordering.order, access) ? IN_FLIGHT : WAITING;
        } else if (index < ordering.entered && ordering.progress[index] == IN_FLIGHT) {
            leave(&ordering, index);
            over++;
        } else {
            continue;
        }
        assert_rule_holds(&ordering);
    }
    flitsim_sim_release(&ordering.sim);
}

TEST(lines_that_share_a_bucket_do_not_wait_for_each_other)
{
    static struct sim sim;
    static struct line_order order;
    static struct access writes[3U << LINE_ORDER_BUCKET_BITS];
    static struct access reads[COUNT_OF(writes)];

    flitsim_line_order_init(&order, &sim);
    for (size_t i = 0; i < COUNT_OF(writes); i++) {
        writes[i].address = reads[i].address = flitsim_mix(i) << LINE_SHIFT;
        writes[i].write = true;
        assert_true(flitsim_line_order_enter(&order, &writes[i]));
    }
    for (size_t i = 0; i < COUNT_OF(writes); i += 2)
        assert_null(flitsim_line_order_leave(&order, writes[i].claim).head);
    for (size_t i = 0; i < COUNT_OF(writes); i++)
        assert_int_equal(flitsim_line_order_enter(&order, &reads[i]), i % 2 == 0);
    flitsim_sim_release(&sim);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_journey_adds_up_the_time_between_marks),
        cmocka_unit_test(a_follower_shares_the_end_of_its_leaders_way),
        cmocka_unit_test(a_stage_is_a_wait_if_its_name_says_so),
        cmocka_unit_test(a_delay_line_releases_in_order_and_on_time),
        cmocka_unit_test(reads_of_a_line_go_together_and_writes_alone),
        cmocka_unit_test(lines_that_share_a_bucket_do_not_wait_for_each_other),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
