/* Scripts, sharing patterns and ordered stores, on a memory that reorders all that it may. */
#include <stdlib.h>

#include "support/test.h"
#include "workload/runner.h"
#include "workload/store_order.h"

#define MEMORY_LINES 256U
#define MOST_NOTES 4096U
#define RANDOM_STEPS 200U

/* An access takes effect as it completes, after a random time. */
struct note {
    struct timer timer;
    struct rig *rig;
    struct access *access;
    struct access as_sent;
    uint64_t sent_ps;
    uint64_t done_ps;
};

struct rig {
    struct memory memory;
    struct random random;
    struct placement placement;
    uint8_t lines[MEMORY_LINES][LINE_BYTES];
    uint64_t line_free_ps[MEMORY_LINES];
    struct note *notes;
    size_t note_count;
    uint64_t drained_ps;
    bool drops_data; /* of whole-line stores */
    struct sim sim;
};

static void finish(struct timer *timer)
{
    struct note *note = CONTAINER_OF(timer, struct note, timer);
    struct access *access = note->access;
    uint8_t *line = note->rig->lines[access->address >> LINE_SHIFT];

    if (!flitsim_is_store(access->operation))
        memcpy(access->data, line, LINE_BYTES);
    else if (!note->rig->drops_data || access->mask != WHOLE_LINE)
        flitsim_line_merge(line, access->data, access->mask);
    if (access->operation == OP_ATOMIC)
        flitsim_atomic_apply(access->atomic, line);
    access->result = ACCESS_DONE;
    access->complete(access);
}

static void submit(struct memory *memory, struct access *access)
{
    struct rig *rig = CONTAINER_OF(memory, struct rig, memory);
    uint64_t now_ps = flitsim_now(&rig->sim);
    uint64_t *free_ps = &rig->line_free_ps[access->address >> LINE_SHIFT];
    struct note *note = &rig->notes[rig->note_count++ % MOST_NOTES];

    *free_ps = max_u64(*free_ps, now_ps) + 1 + flitsim_random_below(&rig->random, 100 * NS);
    *note = (struct note){ flitsim_timer(finish), rig, access, *access, now_ps, *free_ps };
    flitsim_timer_set(&rig->sim.clock, &note->timer, note->done_ps);
}

static int set_up(void **state)
{
    struct rig *rig = calloc(1, sizeof(*rig));

    assert_non_null(rig);
    rig->memory.submit = submit;
    rig->placement.contiguous = true;
    rig->notes = ARENA_ARRAY(&rig->sim.arena, struct note, MOST_NOTES);
    *state = rig;
    return rig->notes == NULL;
}

static int tear_down(void **state)
{
    struct rig *rig = *state;

    flitsim_sim_release(&rig->sim);
    free(rig);
    return 0;
}

static struct workload *start(struct rig *rig, struct program *program, struct memory *memory,
                              uint64_t requests)
{
    const struct workload_setup setup = {
        .name = "w",
        .schedule = { .outstanding = 8,
                      .requests = requests,
                      .duration_ps = UNLIMITED,
                      .timeout_ps = SECOND },
        .placement = &rig->placement,
        .memory = memory,
    };
    struct workload *workload = flitsim_runner_new(&rig->sim, &setup, program, NULL);

    assert_non_null(workload);
    return workload;
}

static void start_pattern(struct rig *rig, struct pattern_config pattern, uint64_t requests)
{
    const struct sharing_setup setup = {
        "w", { .file = "s.yaml" }, pattern, { .store = OP_STORE }
    };

    start(rig,
          flitsim_is_handoff(pattern.kind) ? flitsim_handoff_new(&rig->sim, &setup)
                                           : flitsim_contention_new(&rig->sim, &setup),
          &rig->memory, requests);
}

static void run(struct rig *rig)
{
    flitsim_clock_run(&rig->sim.clock, NEVER, UINT64_MAX);
}

static struct workload *run_script(struct rig *rig, const struct script_step *steps, size_t count,
                                   struct memory *memory)
{
    const struct script script = { steps, count };
    struct workload *workload =
        start(rig, flitsim_script_program_new(&rig->sim, &script), memory, UNLIMITED);

    run(rig);
    assert_true(workload->exhausted);
    assert_int_equal(flitsim_workload_in_flight(workload), 0);
    return workload;
}

static struct script_step step_of(enum verb verb, enum operation operation, uint64_t address)
{
    return (struct script_step){ .verb = verb,
                                 .operation = operation,
                                 .buffer = OWN_TARGET,
                                 .address = address,
                                 .data = { .size = 1 },
                                 .text = "step",
                                 .at = { .file = "s.yaml", .line = 7 } };
}

/* A step's line and byte tell it from all others. */
static const struct note *note_of(const struct rig *rig, const struct script_step *step)
{
    const struct note *note = rig->notes;

    while (note->as_sent.address != step->address ||
           note->as_sent.mask != flitsim_script_mask(step))
        note++;
    return note;
}

/* Runs random steps, and gives how many pairs changed places. */
static size_t check_order(struct rig *rig, struct memory *memory, bool ordered)
{
    static const enum operation operations[] = { OP_LOAD, OP_LOAD, OP_STORE, OP_ATOMIC };
    struct script_step *steps = ARENA_ARRAY(&rig->sim.arena, struct script_step, RANDOM_STEPS);
    uint8_t used[8] = { 0 };
    size_t passes = 0;

    for (size_t i = 0; i < RANDOM_STEPS; i++) {
        uint64_t line = flitsim_random_below(&rig->random, COUNT_OF(used));

        steps[i] = step_of(i % 25 == 24 ? VERB_FENCE : VERB_ACCESS,
                           operations[flitsim_random_below(&rig->random, 4)], line * LINE_BYTES);
        steps[i].data.offset = used[line]++;
    }
    run_script(rig, steps, RANDOM_STEPS, memory);
    for (size_t i = 0; i < RANDOM_STEPS; i++) {
        bool fenced = false;

        for (size_t k = i + 1; k < RANDOM_STEPS && steps[i].verb != VERB_FENCE; k++) {
            fenced |= steps[k].verb == VERB_FENCE;
            if (steps[k].verb == VERB_FENCE ||
                note_of(rig, &steps[i])->done_ps < note_of(rig, &steps[k])->done_ps)
                continue;
            assert_false(fenced || flitsim_script_keeps_order(&steps[i], &steps[k], ordered));
            passes++;
        }
    }
    return passes;
}

static void steps_pass_each_other_only_where_they_may(void **state)
{
    struct rig *rig = *state;

    assert_true(check_order(rig, &rig->memory, false) > 0);
}

static void ordered_stores_pass_nothing(void **state)
{
    struct rig *rig = *state;

    assert_true(check_order(rig,
                            flitsim_store_order_new(&rig->sim, &rig->memory,
                                                    (struct order){ .prefetch = true }),
                            true) > 0);
}

static void a_held_store_prefetches_its_line(void **state)
{
    struct rig *rig = *state;
    const struct script_step steps[] = { step_of(VERB_ACCESS, OP_LOAD, 0),
                                         step_of(VERB_ACCESS, OP_STORE, 64) };

    run_script(
        rig, steps, 2,
        flitsim_store_order_new(&rig->sim, &rig->memory, (struct order){ .prefetch = true }));
    assert_int_equal(rig->notes[1].as_sent.operation, OP_PREFETCH_OWN);
    assert_int_equal(rig->notes[1].sent_ps, 0);
    assert_int_equal(rig->notes[2].sent_ps, rig->notes[0].done_ps);

    run_script(rig, steps, 2,
               flitsim_store_order_new(&rig->sim, &rig->memory, (struct order){ 0 }));
    assert_int_equal(rig->note_count, 5);
}

static void a_flip_reclaims_its_page_first(void **state)
{
    struct rig *rig = *state;
    const struct script_step steps[] = {
        step_of(VERB_ACCESS, OP_ATOMIC, 0),
        step_of(VERB_FLIP, OP_SET_DEVICE_BIAS, 4096 + 128),
        { .verb = VERB_DELAY, .amount = US },
        step_of(VERB_ACCESS, OP_EVICT, 0),
    };
    const struct workload_stats *stats = &run_script(rig, steps, 4, &rig->memory)->stats;
    const struct note *notes = rig->notes;

    for (size_t i = 1; i <= 64; i++) {
        assert_int_equal(notes[i].as_sent.operation, OP_RECLAIM);
        assert_int_equal(notes[i].as_sent.address, 4096 + (i - 1) * 64);
        assert_int_equal(notes[i].sent_ps, notes[0].done_ps);
        assert_true(notes[i].done_ps <= notes[65].sent_ps);
    }
    assert_int_equal(notes[65].as_sent.operation, OP_SET_DEVICE_BIAS);
    assert_int_equal(notes[66].sent_ps, notes[65].done_ps + US);
    assert_int_equal(flitsim_stats_accesses(stats), 1);
    assert_int_equal(stats->atomics, 1);
    assert_int_equal(stats->last_ps, notes[66].done_ps);
}

static void a_hopeless_wait_ends_in_few_polls(void **state)
{
    struct rig *rig = *state;
    struct script_step steps[] = { step_of(VERB_WAIT, OP_LOAD, 0),
                                   step_of(VERB_ACCESS, OP_STORE, 0) };

    steps[0].has_expected = true;
    rig->lines[0][0] = 9;
    assert_int_equal(run_script(rig, steps, 2, &rig->memory)->stats.kinds[1].bytes, 0);
    assert_int_equal(rig->sim.violation_count, 1);
    assert_string_equal(rig->sim.violations[0].check, "script");
    assert_contains(rig->sim.violations[0].message, "s.yaml:7: at 'step', w expects 0 but gets 9");
    assert_in_range(flitsim_now(&rig->sim), SECOND, SECOND + SECOND / 1000);
    assert_true(rig->note_count < 20000);
}

static void run_handoff(struct rig *rig, enum pattern leader, enum pattern follower, uint64_t peers)
{
    struct pattern_config pattern = { leader, .footprint_bytes = 8192 + 128, .rounds = 3,
                                      .peers = peers };

    memset(rig->lines, 0, sizeof(rig->lines));
    start_pattern(rig, pattern, UNLIMITED);
    pattern.kind = follower;
    for (uint64_t i = 0; i < peers; i++)
        start_pattern(rig, pattern, UNLIMITED);
    run(rig);
    assert_int_equal(flitsim_load_le64(rig->lines[1]), 3 * peers);
}

static void handoffs_check_every_line(void **state)
{
    struct rig *rig = *state;

    run_handoff(rig, PATTERN_PRODUCER, PATTERN_CONSUMER, 2);
    run_handoff(rig, PATTERN_OFFLOAD_HOST, PATTERN_OFFLOAD, 1);
    assert_int_equal(rig->sim.violation_count, 0);

    rig->drops_data = true;
    run_handoff(rig, PATTERN_PRODUCER, PATTERN_CONSUMER, 2);
    assert_int_equal(rig->sim.violation_count, 3 * 2 * 128);
    run_handoff(rig, PATTERN_OFFLOAD_HOST, PATTERN_OFFLOAD, 1);
    assert_int_equal(rig->sim.violation_count, 3 * 2 * 128 + 3 * 2 * 66);
}

static void a_false_sharer_keeps_to_its_bytes(void **state)
{
    struct rig *rig = *state;

    start_pattern(
        rig, (struct pattern_config){ PATTERN_FALSE_SHARING, 0.5, 128, .peers = 20, .rank = 19 },
        50);
    run(rig);
    assert_int_equal(rig->note_count, 50);
    for (size_t i = 0; i < 50; i++)
        assert_int_equal(rig->notes[i].as_sent.mask, UINT64_C(7) << 57);
}

/* Gives a bit for each operation that came. */
static unsigned draw_stress(struct rig *rig, bool may_flip)
{
    const struct sharing_setup setup = {
        .name = "w", .pattern = { PATTERN_STRESS, .footprint_bytes = 192, .may_flip = may_flip }
    };
    struct program *program = flitsim_contention_new(&rig->sim, &setup);
    unsigned operations = 0;
    unsigned atomics = 0;
    uint64_t sizes = 0;

    for (size_t i = 0; i < 100000; i++) {
        struct script_step spare;
        const struct script_step *step = program->next(program, &spare);

        assert_true(step->address < 192 && step->data.offset + step->data.size <= LINE_BYTES);
        operations |= 1U << step->operation;
        atomics |= step->operation == OP_ATOMIC ? 1U << step->data.kind : 0;
        sizes |= UINT64_C(1) << (step->data.size - 1);
    }
    assert_int_equal(atomics, flitsim_ones(ATOMIC_RECORD + 1));
    assert_int_equal(sizes, UINT64_MAX);
    return operations;
}

static void stress_draws_all_that_its_agent_may_do(void **state)
{
    assert_int_equal(draw_stress(*state, false), flitsim_ones(OP_RECLAIM));
    assert_int_equal(draw_stress(*state, true) | 1U << OP_RECLAIM,
                     flitsim_ones(OP_SET_HOST_BIAS + 1));
}

#define ON_RIG(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

static void note_time(void *context)
{
    struct rig *rig = context;

    rig->drained_ps = flitsim_now(&rig->sim);
}

static void a_pause_drains_a_wait_and_does_not_count_towards_its_timeout(void **state)
{
    struct rig *rig = *state;
    struct script_step wait = step_of(VERB_WAIT, OP_LOAD, 0);
    const struct script script = { &wait, 1 };
    struct join drained;

    wait.has_expected = true;
    wait.expected[0] = 1;
    struct workload *workload =
        start(rig, flitsim_script_program_new(&rig->sim, &script), &rig->memory, UNLIMITED);

    flitsim_clock_run(&rig->sim.clock, NEVER, 1);
    flitsim_join_begin(&drained, &rig->sim.clock, note_time, rig);
    flitsim_workload_pause(workload, &drained);
    flitsim_join_close(&drained);
    run(rig);
    assert_int_equal(rig->note_count, 1);
    assert_int_equal(rig->drained_ps, rig->notes[0].done_ps);

    flitsim_timer_set(&rig->sim.clock, &drained.timer, 5 * SECOND);
    run(rig);
    flitsim_workload_resume(workload);
    run(rig);
    assert_int_equal(rig->sim.violation_count, 1);
    assert_in_range(rig->sim.violations[0].at_ps, 6 * SECOND - US, 6 * SECOND + SECOND / 500);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_RIG(steps_pass_each_other_only_where_they_may),
        ON_RIG(ordered_stores_pass_nothing),
        ON_RIG(a_held_store_prefetches_its_line),
        ON_RIG(a_flip_reclaims_its_page_first),
        ON_RIG(a_hopeless_wait_ends_in_few_polls),
        ON_RIG(handoffs_check_every_line),
        ON_RIG(a_false_sharer_keeps_to_its_bytes),
        ON_RIG(stress_draws_all_that_its_agent_may_do),
        ON_RIG(a_pause_drains_a_wait_and_does_not_count_towards_its_timeout),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
