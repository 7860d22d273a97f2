/* Tasks: their times, their beacons and their stacks. */
#include "support/test.h"

#include <stdlib.h>

#include "sim/task.h"

struct stage {
    struct sim sim;
    struct tasks tasks;
    struct beacon beacon;
    uint64_t woken_ps[2];
    bool lit[2];
    unsigned started;
    unsigned ended;
};

static struct stage *new_stage(void)
{
    struct stage *stage = calloc(1, sizeof(*stage));

    assert_non_null(stage);
    stage->tasks.sim = &stage->sim;
    return stage;
}

static void run(struct stage *stage)
{
    flitsim_clock_run(&stage->sim.clock, NEVER, UINT64_MAX);
}

static void free_stage(struct stage *stage)
{
    flitsim_sim_release(&stage->sim);
    free(stage);
}

/* The first gives up after 5 ns, and the second never. */
static void wait_for_beacon(struct task *task, void *context)
{
    struct stage *stage = context;
    unsigned own = stage->started++;

    stage->lit[own] = flitsim_task_wait(task, &stage->beacon, own == 0 ? 5 * NS : NEVER);
    stage->woken_ps[own] = flitsim_now(&stage->sim);
    stage->ended++;
}

static void light_later(struct task *task, void *context)
{
    flitsim_task_sleep(task, 7 * NS);
    flitsim_beacon_light(&((struct stage *)context)->beacon);
}

TEST(a_wait_ends_at_its_beacon_or_at_its_time)
{
    struct stage *stage = new_stage();

    flitsim_task_start(&stage->tasks, wait_for_beacon, stage);
    flitsim_task_start(&stage->tasks, wait_for_beacon, stage);
    flitsim_task_start(&stage->tasks, light_later, stage);
    assert_int_equal(stage->started, 0);
    run(stage);
    assert_false(stage->lit[0]);
    assert_int_equal(stage->woken_ps[0], 5 * NS);
    assert_true(stage->lit[1]);
    assert_int_equal(stage->woken_ps[1], 7 * NS);
    free_stage(stage);
}

static void keep_locals(struct task *task, void *context)
{
    struct stage *stage = context;
    volatile unsigned locals[256];
    unsigned own = stage->started++;
    bool intact = true;

    for (unsigned i = 0; i < COUNT_OF(locals); i++)
        locals[i] = own ^ i;
    flitsim_task_sleep(task, own % 7 * NS);
    for (unsigned i = 0; i < COUNT_OF(locals); i++)
        intact &= locals[i] == (own ^ i);
    stage->ended += intact;
}

TEST(each_task_has_its_own_stack_even_after_a_trim)
{
    struct stage *stage = new_stage();

    for (unsigned round = 1; round <= 4; round++) {
        for (unsigned i = 0; i < 50; i++)
            flitsim_task_start(&stage->tasks, keep_locals, stage);
        run(stage);
        assert_int_equal(stage->ended, 50 * round);
        if (round % 2 == 1)
            flitsim_tasks_trim(&stage->tasks);
    }
    free_stage(stage);
}

TEST(a_trim_spares_a_task_that_waits)
{
    struct stage *stage = new_stage();

    flitsim_task_start(&stage->tasks, wait_for_beacon, stage);
    flitsim_task_start(&stage->tasks, wait_for_beacon, stage);
    run(stage);
    assert_int_equal(stage->ended, 1);
    flitsim_tasks_trim(&stage->tasks);
    flitsim_beacon_light(&stage->beacon);
    run(stage);
    assert_int_equal(stage->ended, 2);
    free_stage(stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wait_ends_at_its_beacon_or_at_its_time),
        cmocka_unit_test(each_task_has_its_own_stack_even_after_a_trim),
        cmocka_unit_test(a_trim_spares_a_task_that_waits),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
