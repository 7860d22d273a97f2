/* When a workload issues, what it measures, and how it checks loads. */
#include "workload/workload.h"

#include "workload/plain_memory.h"

#define BASE (64 * LINE_BYTES)

struct running {
    struct source source;
    const struct step *steps; /* NULL for endless loads of line 0 */
    size_t steps_left;

    struct plain_memory *plain;
    struct placement placement;
    struct workload *workload;
};

static size_t read_steps(struct source *source, struct step *steps, size_t capacity)
{
    struct running *running = CONTAINER_OF(source, struct running, source);

    assert_true(capacity > 0);
    if (running->steps == NULL) {
        steps[0] = (struct step){ .mask = WHOLE_LINE, .bytes = LINE_BYTES };
        return 1;
    }
    if (running->steps_left == 0)
        return 0;
    running->steps_left--;
    steps[0] = *running->steps++;
    return 1;
}

static const char *part_at(const void *context, uint64_t address)
{
    (void)address;
    return context;
}

/* A limit of zero requests or time stands for none. An instruction takes 1 ns. */
static void start(struct running *running, struct schedule_config schedule)
{
    schedule.requests = schedule.requests != 0 ? schedule.requests : UNLIMITED;
    schedule.duration_ps = schedule.duration_ps != 0 ? schedule.duration_ps : UNLIMITED;
    running->source.read = read_steps;
    running->plain = plain_memory_new();
    running->placement = (struct placement){ .contiguous = true, .base = BASE };

    struct workload_setup setup = {
        .name = "load",
        .schedule = schedule,
        .core = { .clock_hz = 1000000000, .width = 1, .window = 4 },
        .source = &running->source,
        .placement = &running->placement,
        .memory = &running->plain->memory,
        .locator = { part_at, "mem0" },
    };
    running->workload = flitsim_workload_new(&running->plain->sim, &setup);
    assert_non_null(running->workload);
}

struct outcome {
    uint64_t issued;
    uint64_t measured;
    uint64_t run_time_ps;
    uint64_t end_ps;
    uint64_t most_loads;
};

static struct outcome run(struct running running, struct schedule_config schedule)
{
    start(&running, schedule);
    plain_memory_settle(running.plain);
    assert_int_equal(running.plain->sim.violation_count, 0);
    assert_int_equal(flitsim_workload_in_flight(running.workload), 0);

    struct outcome outcome = {
        .issued = running.plain->counts[false] + running.plain->counts[true],
        .measured = flitsim_stats_accesses(&running.workload->stats),
        .run_time_ps = flitsim_stats_run_time_ps(&running.workload->stats),
        .end_ps = flitsim_now(&running.plain->sim),
        .most_loads = running.plain->most_in_flight[false],
    };
    plain_memory_free(running.plain);
    return outcome;
}

#define ENDLESS ((struct running){ .steps = NULL })
#define SCHEDULE(...) ((struct schedule_config){ __VA_ARGS__ })

TEST(a_closed_loop_keeps_its_requests_in_flight)
{
    struct outcome outcome =
        run(ENDLESS, SCHEDULE(.outstanding = 4, .requests = 10, .start_ps = US));

    assert_int_equal(outcome.measured, 10);
    assert_int_equal(outcome.most_loads, 4);
    assert_int_equal(outcome.run_time_ps, 300 * NS);
    assert_int_equal(outcome.end_ps, US + 300 * NS);
}

TEST(dependent_accesses_go_one_at_a_time)
{
    struct running chase = { .source.is_dependent = true };

    assert_int_equal(run(chase, SCHEDULE(.outstanding = 4, .requests = 10)).run_time_ps, US);
}

TEST(nothing_is_issued_once_the_duration_is_over)
{
    assert_int_equal(run(ENDLESS, SCHEDULE(.outstanding = 2, .duration_ps = 300 * NS)).issued, 6);
    assert_int_equal(run(ENDLESS, SCHEDULE(.outstanding = 2, .duration_ps = 300001)).issued, 8);
}

TEST(a_warm_up_is_left_out_of_the_count_and_the_time)
{
    struct outcome outcome =
        run(ENDLESS, SCHEDULE(.outstanding = 2, .requests = 10, .warmup_requests = 4));

    assert_int_equal(outcome.measured, 6);
    assert_int_equal(outcome.run_time_ps, 300 * NS);

    outcome = run(ENDLESS, SCHEDULE(.outstanding = 2, .requests = 10, .warmup_ps = 250 * NS));
    assert_int_equal(outcome.measured, 6);
    assert_int_equal(outcome.run_time_ps, 250 * NS);
}

/* 6.4 GB/s is a line every 10 ns. */
TEST(an_offered_load_sets_the_rate_until_the_requests_in_flight_do)
{
    struct schedule_config schedule = { .outstanding = 1000,
                                        .requests = 40001,
                                        .offered_bytes_per_s = 6400000000,
                                        .arrivals = ARRIVALS_EVEN };
    struct outcome even = run(ENDLESS, schedule);

    assert_int_equal(even.run_time_ps, 400 * US + PLAIN_LATENCY_PS);
    assert_in_range(even.most_loads, 10, 11);

    schedule.arrivals = ARRIVALS_POISSON;
    struct outcome poisson = run(ENDLESS, schedule);
    assert_near((double)poisson.run_time_ps, 400.0 * US, 0.02);
    assert_in_range(poisson.most_loads, 20, 35);

    schedule.outstanding = 5;
    assert_near((double)run(ENDLESS, schedule).run_time_ps, 800.0 * US, 0.001);
}

TEST(a_paced_trace_keeps_its_times)
{
    static const struct step steps[] = {
        { .mask = 1, .bytes = 1, .time_ps = 0 },
        { .mask = 1, .bytes = 1, .time_ps = 5 * US },
        { .mask = 1, .bytes = 1, .time_ps = 4 * US },
    };
    struct running trace = { .source.has_time = true,
                             .steps = steps,
                             .steps_left = COUNT_OF(steps) };

    assert_int_equal(run(trace, SCHEDULE(.outstanding = 4, .start_ps = US, .paced = true)).end_ps,
                     6 * US + PLAIN_LATENCY_PS);
    assert_int_equal(run(trace, SCHEDULE(.outstanding = 4)).end_ps, PLAIN_LATENCY_PS);
}

/* The loads of instructions 1 and 2 are back at 101 and 102 ns. Instruction 6 waits for the
 * second, and is a store that holds up nothing: 200 more end at 302 ns. */
TEST(the_core_turns_the_latency_of_loads_into_run_time)
{
    static const struct step steps[] = {
        { .mask = 1, .bytes = 1, .instructions = 1, .kind = STEP_LOAD },
        { .mask = 1, .bytes = 1, .instructions = 1, .kind = STEP_LOAD },
        { .mask = 1, .bytes = 1, .instructions = 4, .kind = STEP_STORE },
        { .instructions = 200, .kind = STEP_COMPUTE },
    };
    struct running trace = { .source.has_instructions = true,
                             .steps = steps,
                             .steps_left = COUNT_OF(steps) };
    struct outcome outcome = run(trace, SCHEDULE(.outstanding = 16, .paced = true));

    assert_int_equal(outcome.issued, 3);
    assert_int_equal(outcome.run_time_ps, 302 * NS);
}

TEST(only_a_wrong_byte_that_a_load_asked_for_is_a_violation)
{
    static const struct step steps[] = {
        { .address = 0x40, .mask = 0x0F, .bytes = 4, .kind = STEP_STORE },
        { .address = 0x40, .mask = 0x1F, .bytes = 5, .kind = STEP_LOAD },
        { .address = 0x40, .mask = 0xF0, .bytes = 4, .kind = STEP_LOAD },
    };
    struct running running = { .steps = steps, .steps_left = COUNT_OF(steps) };

    start(&running, SCHEDULE(.outstanding = 1));
    running.plain->lines[BASE / LINE_BYTES + 1][5] = 0xAB;
    plain_memory_settle(running.plain);

    const struct sim *sim = &running.plain->sim;
    assert_int_equal(running.workload->reads_checked, 2);
    assert_int_equal(sim->violation_count, 1);
    assert_string_equal(sim->violations[0].part, "mem0");
    assert_contains(sim->violations[0].message, "got 0xab at 0x45 (physical 0x1045)");
    assert_contains(sim->violations[0].message, "left 0x00; 1 of 4 bytes differ");
    plain_memory_free(running.plain);
}

TEST(a_failed_load_counts_as_an_error_and_nothing_else)
{
    static const struct step steps[] = {
        { .address = 0x00, .mask = 0xFF, .bytes = 8, .kind = STEP_LOAD },
        { .address = 0x40, .mask = 0x03, .bytes = 2, .kind = STEP_LOAD },
        { .address = 0x40, .mask = 0x07, .bytes = 3, .kind = STEP_STORE },
    };
    static struct workload_stats twice = { .first_ps = NEVER };
    struct running running = { .steps = steps, .steps_left = COUNT_OF(steps) };

    start(&running, SCHEDULE(.outstanding = 1, .start_ps = US));
    running.plain->poisoned = BASE;
    running.plain->lines[BASE / LINE_BYTES][0] = 0xFF;
    plain_memory_settle(running.plain);
    assert_int_equal(running.plain->sim.violation_count, 0);

    flitsim_stats_merge(&twice, &running.workload->stats);
    flitsim_stats_merge(&twice, &running.workload->stats);
    assert_int_equal(twice.errors, 2);
    assert_int_equal(flitsim_stats_accesses(&twice), 4);
    assert_int_equal(flitsim_stats_run_time_ps(&twice), 3 * PLAIN_LATENCY_PS);
    assert_int_equal(twice.kinds[0].bytes, 2 * 2);
    assert_int_equal(twice.kinds[1].bytes, 2 * 3);
    assert_int_equal(twice.kinds[0].stages_ps[STAGE_MEDIA], 2 * PLAIN_LATENCY_PS);
    plain_memory_free(running.plain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_closed_loop_keeps_its_requests_in_flight),
        cmocka_unit_test(dependent_accesses_go_one_at_a_time),
        cmocka_unit_test(nothing_is_issued_once_the_duration_is_over),
        cmocka_unit_test(a_warm_up_is_left_out_of_the_count_and_the_time),
        cmocka_unit_test(an_offered_load_sets_the_rate_until_the_requests_in_flight_do),
        cmocka_unit_test(a_paced_trace_keeps_its_times),
        cmocka_unit_test(the_core_turns_the_latency_of_loads_into_run_time),
        cmocka_unit_test(only_a_wrong_byte_that_a_load_asked_for_is_a_violation),
        cmocka_unit_test(a_failed_load_counts_as_an_error_and_nothing_else),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
