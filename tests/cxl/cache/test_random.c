/* Every operation, from every kind of agent, on a few hot lines of every kind of memory. */
#include "cxl/bench.h"

#include <stdio.h>

#define PARTIES 6U
#define OPEN_EACH 4U
#define OPERATIONS 5000U
#define MEMORIES 5U

/* The monitor checks the shared lines. Beside that, each memory has a counter that only atomics
 * change, which owes nothing to the monitor. */
#define SHARED_LINES 3U
#define COUNTER (SHARED_LINES * LINE_BYTES)

#define TINY "random_choices: true, cache: {size: 256B, ways: 2, misses: 3}"
#define NOISY "reorder: 200ns, credits: 4, bit_error_rate: 1e-5"

static const char text[] = "components:\n"
                           "  cpu: {kind: host, " TINY "}\n"
                           "  far: {kind: host, " TINY "}\n"
                           "  a: {kind: type1, " TINY "}\n"
                           "  b: {kind: type1, cache: {size: 64B, ways: 1, misses: 1}}\n"
                           "  gpu: {kind: type2, " TINY "}\n"
                           "  npu: {kind: type2, bias: device, " TINY "}\n"
                           "  mem: {kind: type3}\n"
                           "links:\n"
                           "  s: {ends: [cpu, far]}\n"
                           "  la: {ends: [cpu, a], " NOISY "}\n"
                           "  lb: {ends: [far, b]}\n"
                           "  lg: {ends: [cpu, gpu], " NOISY "}\n"
                           "  ln: {ends: [far, npu], reorder: 20ns}\n"
                           "  lm: {ends: [far, mem], " NOISY "}\n";

struct storm {
    struct random random;
    struct party parties[PARTIES];
    uint64_t bases[MEMORIES];
    uint64_t counts[MEMORIES];
    unsigned left;
};

struct issuer {
    struct storm *storm;
    struct party party;
};

static void issue(struct op *op)
{
    const struct issuer *issuer = op->context;
    struct storm *storm = issuer->storm;
    struct random *random = &storm->random;
    struct access *access = &op->access;

    assert_int_equal(access->result, ACCESS_DONE);
    if (storm->left == 0)
        return;
    storm->left--;

    uint64_t memory = flitsim_random_below(random, MEMORIES);
    uint64_t offset = flitsim_random_below(random, SHARED_LINES) * LINE_BYTES;
    access->operation = (uint8_t)flitsim_random_below(random, OP_SET_HOST_BIAS + 1);
    access->mask = flitsim_random_below(random, 2) ? WHOLE_LINE : flitsim_random_next(random);
    memset(access->data, (uint8_t)flitsim_random_next(random), LINE_BYTES);
    op->atomic = (struct atomic){ ATOMIC_ADD, 0, 8, { 1 }, { 0 } };
    if (flitsim_random_below(random, 8) == 0) {
        access->operation = OP_ATOMIC;
        offset = COUNTER;
        storm->counts[memory]++;
    }
    access->address = storm->bases[memory] + offset;
    op_submit(issuer->party, op);
}

static void run_storm(unsigned seed, const char *filter)
{
    static const char *const memories[MEMORIES] = { "cpu", "far", "gpu", "npu", "mem" };
    char settings[3][64];

    snprintf(settings[0], sizeof(settings[0]), "seed=%u", seed);
    snprintf(settings[1], sizeof(settings[1]), "components.cpu.snoop_filter=%s", filter);
    snprintf(settings[2], sizeof(settings[2]), "components.far.snoop_filter=%s", filter);

    struct bench *bench =
        bench_new(text, (const char *const[]){ settings[0], settings[1], settings[2], NULL });
    struct storm storm = { .random = { seed }, .left = OPERATIONS };
    struct issuer issuers[PARTIES];

    storm.parties[0] = bench_core(bench, "cpu", 0);
    storm.parties[1] = bench_core(bench, "far", 0);
    for (size_t i = 2; i < PARTIES; i++)
        storm.parties[i] = bench_device(bench, bench->scenario->components[i].entry.name);
    for (size_t i = 0; i < MEMORIES; i++)
        storm.bases[i] = bench_base(bench, memories[i]);
    for (size_t i = 0; i < PARTIES * OPEN_EACH; i++) {
        issuers[i % PARTIES] = (struct issuer){ &storm, storm.parties[i % PARTIES] };
        struct op *op = op_new(storm.parties[i % PARTIES], OP_LOAD, 0, 0, 0);
        op->then = issue;
        op->context = &issuers[i % PARTIES];
        issue(op);
    }
    bench_settle(bench);
    assert_int_equal(storm.left, 0);
    assert_true(bench->domain->monitor.reads_checked > OPERATIONS / 4);
    for (size_t i = 0; i < MEMORIES; i++) {
        const struct op *load = op_do(storm.parties[i], OP_LOAD, storm.bases[i] + COUNTER, 0);
        assert_int_equal(flitsim_load_le64(load->access.data), storm.counts[i]);
    }
    for (size_t request = 0; request < REQUEST_COUNT; request++)
        assert_true(storm.parties[2].agent->stats.requests[request] > 0 || request == CLEAN_EVICT);
    for (size_t i = 0; i < bench->scenario->link_count; i++)
        flitsim_link_audit(bench->system->links[i]);
    assert_int_equal(bench->sim->violation_count, 0);
}

TEST(with_a_filter_of_one_entry)
{
    run_storm(1, "1");
}

TEST(with_a_tiny_filter)
{
    run_storm(2, "{entries: 6, ways: 2}");
}

TEST(with_a_filter_that_holds_every_line)
{
    run_storm(3, "64");
}

TEST(with_no_filter)
{
    run_storm(4, "none");
}

/* The monitor takes stores in whatever order they take effect, so it cannot check this. */
TEST(one_agent_sees_each_line_in_the_order_of_submission)
{
    struct bench *bench = bench_new(text, NULL);
    struct party gpu = bench_device(bench, "gpu");
    struct random random = { 5 };
    static struct op *ops[2000];
    static uint8_t expected[COUNT_OF(ops)];
    uint8_t latest[6] = { 0 };

    for (size_t i = 0; i < COUNT_OF(ops); i++) {
        enum operation operation = (enum operation)flitsim_random_below(&random, OP_FLUSH + 1);
        uint64_t line = flitsim_random_below(&random, COUNT_OF(latest));
        uint64_t address = bench_base(bench, line < 3 ? "cpu" : "gpu") + line * LINE_BYTES;

        operation = operation == OP_ATOMIC ? OP_LOAD : operation;
        ops[i] = op_start(gpu, operation, address, (uint8_t)i);
        latest[line] = flitsim_is_store(operation) ? (uint8_t)i : latest[line];
        expected[i] = latest[line];
        flitsim_clock_run(&bench->sim->clock, NEVER, flitsim_random_below(&random, 20));
    }
    bench_settle(bench);
    for (size_t i = 0; i < COUNT_OF(ops); i++)
        if (flitsim_is_load(ops[i]->access.operation))
            assert_filled(ops[i]->access.data, expected[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_a_filter_of_one_entry),
        cmocka_unit_test(with_a_tiny_filter),
        cmocka_unit_test(with_a_filter_that_holds_every_line),
        cmocka_unit_test(with_no_filter),
        cmocka_unit_test(one_agent_sees_each_line_in_the_order_of_submission),
    };

    return cmocka_run_group_tests(tests, NULL, bench_teardown);
}
