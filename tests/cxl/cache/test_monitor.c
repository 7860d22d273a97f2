/* Each check of a running domain, seen to fail. */
#include "cxl/bench.h"
#include "cxl/rig.h"

#include "cxl/cache/far_loads.h"
#include "cxl/host/home.h"

#define X 0x1000U

static void assert_caught(struct bench *bench, const char *check, const char *words)
{
    bench_run(bench);
    assert_violation(bench->sim, check, words);
    assert_true(bench->sim->clock.halted);
}

TEST(a_writer_beside_a_reader_is_caught_and_drawn)
{
    struct bench *bench = BENCH("components.a.flaws=[keep-invalidated]");

    op_do(bench_device(bench, "a"), OP_LOAD, X, 0);
    op_do(bench_device(bench, "b"), OP_LOAD_ANY, 0, 0);
    op_start(bench_device(bench, "b"), OP_STORE, X, 1);
    assert_caught(bench, "single-writer", "b holds line 0x1000 in M while a holds it in S");

    const char *history = bench->sim->violations[0].history;
    assert_contains(history, "RdShared");
    assert_contains(strstr(history, "RdShared"), "SnpInv");
    assert_contains(strstr(history, "SnpInv"), "GO-E");
    assert_null(strstr(history, "RdAny")); /* that was for another line */
}

TEST(stale_data_is_caught_by_whatever_uses_it)
{
    static const enum operation users[] = { OP_LOAD, OP_LOAD_UNCACHED, OP_ATOMIC, OP_STORE };

    for (size_t i = 0; i < COUNT_OF(users); i++) {
        struct bench *bench = BENCH("components.a.flaws=[drop-dirty-evict]");
        struct party a = bench_device(bench, "a");
        struct op *user = op_new(a, users[i], X, 1, 0);

        op_submit(a, op_new(a, OP_STORE, X, 1 << 9, 0x5A));
        op_do(a, OP_EVICT, X, 0);
        user->atomic.size = 1;
        op_submit(a, user);
        assert_caught(bench, "data", "by a found 0x00 at 0x1009, where the latest store left 0x5a");
    }
}

/* Runs a load, whose data the scripted host sends only after a store has taken effect. */
static struct op *load_once(struct bench *bench, uint8_t sent)
{
    struct party a = bench_device(bench, "a");
    struct party b = bench_device(bench, "b");
    struct message data;

    op_do(b, OP_STORE, X, 1);
    op_do(b, OP_STORE, X, 2);
    unplug_host(a);
    struct op *load = op_start(a, OP_LOAD_UNCACHED, X, 0);
    op_start(b, OP_STORE, X, 3);
    op_start(b, OP_STORE, X, 4);
    bench_run(bench);
    flitsim_encode_for_cache(&data, (struct signal){ .event = DATA });
    memset(data.data, sent, LINE_BYTES);
    inject(a, &data);
    return load;
}

TEST(a_load_may_return_only_what_the_line_held_during_its_wait)
{
    for (uint8_t sent = 2; sent <= 4; sent++) {
        struct op *load = load_once(BENCH("seed=1"), sent);
        bench_settle(load->bench);
        assert_filled(load->access.data, sent);
    }
    assert_caught(load_once(BENCH("seed=1"), 1)->bench, "data", "found 0x01");
}

struct held_path {
    struct memory memory;
    struct access *access;
};

static void hold(struct memory *memory, struct access *access)
{
    CONTAINER_OF(memory, struct held_path, memory)->access = access;
}

static void ignore(struct access *access)
{
    (void)access;
}

TEST(so_may_a_load_that_comes_home_over_cxl_io)
{
    for (uint8_t sent = 1; sent <= 4; sent++) {
        struct bench *bench = BENCH("seed=1");
        struct party b = bench_device(bench, "b");
        struct held_path path = { .memory.submit = hold };
        struct memory *loads = flitsim_far_loads_new(&bench->domain->monitor, "a", &path.memory);
        struct access load = { .address = X, .mask = 0xFF00, .complete = ignore };

        op_do(b, OP_STORE, X, 1);
        op_do(b, OP_STORE, X, 2);
        flitsim_submit(loads, &load);
        op_do(b, OP_STORE, X, 3);
        op_do(b, OP_STORE, X, 4);
        memset(path.access->data + 8, sent, 8);
        path.access->complete(path.access);
        assert_bytes(load.data, load.mask, sent, 0);
        if (sent == 1)
            assert_caught(bench, "data", "a load by a got over CXL.io what line 0x1000 did not");
        else
            bench_settle(bench);
    }
}

TEST(an_answer_that_does_not_fit_its_snoop_is_illegal)
{
    struct bench *bench = BENCH("components.a.flaws=[wrong-answer]");

    op_do(bench_device(bench, "a"), OP_LOAD_OWN, X, 0);
    op_start(bench_device(bench, "b"), OP_LOAD_OWN, X, 0);
    assert_caught(bench, "protocol",
                  "home got RspSHitSE from a for line 0x1000 in state SNOOP_OWN");
    assert_string_equal(bench->sim->violations[0].part, "a");
    assert_contains(bench->sim->violations[0].history, "illegal in SNOOP_OWN");
}

TEST(a_message_that_nothing_waits_for_is_illegal)
{
    static const struct {
        bool to_home;
        struct signal signal;
        const char *words;
    } rows[] = {
        { false, { .event = GO_E }, "a got GO-E from home" },
        { false, { .event = DATA, .cqid = 4095 }, "a got Data from home" },
        { true, { .event = RSP_I_HIT_I }, "a sent a D2H Rsp that the host did not wait for" },
        { true, { .event = LINE_DATA, .uqid = 4095 }, "a sent a D2H Data that the host did not" },
        { true, { .event = RD_OWN, .address = UINT64_C(1) << 50 }, "which no memory holds" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct party a = bench_device(BENCH("seed=1"), "a");
        struct message message = { 0 };

        op_do(a, OP_LOAD, X, 0);
        if (rows[i].to_home)
            flitsim_encode_for_home(&message, rows[i].signal);
        else
            flitsim_encode_for_cache(&message, rows[i].signal);
        inject(a, &message);
        assert_caught(a.bench, "protocol", rows[i].words);
    }
}

TEST(a_reserved_opcode_is_illegal)
{
    struct party a = bench_device(BENCH("seed=1"), "a");

    inject(a, &(struct message){ .bits = { 1 | 0x0F << 1 }, .channel = D2H_REQ });
    assert_caught(a.bench, "protocol", "home got a reserved encoding from a");
}

TEST(an_unanswered_snoop_is_named)
{
    struct bench *bench = BENCH("components.a.flaws=[ignore-snoop]");
    struct party a = bench_device(bench, "a");
    struct text waits = { 0 };
    uint64_t address = 0;

    op_do(a, OP_LOAD, X, 0);
    op_submit(a, op_new(a, OP_STORE, X, 1, 1));
    op_start(bench_core(bench, "cpu", 0), OP_STORE, X, 2);
    bench_run(bench);
    assert_true(flitsim_home_describe_waits(bench->domain, &waits, &address));
    flitsim_agent_describe_waits(a.agent, &waits);
    assert_int_equal(address, X);
    assert_contains(flitsim_text_string(&waits), "waits for a to answer a snoop");
    assert_contains(flitsim_text_string(&waits), "a has 1 open, such as line 0x1000 in SM_G");
    flitsim_text_free(&waits);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_writer_beside_a_reader_is_caught_and_drawn),
        cmocka_unit_test(stale_data_is_caught_by_whatever_uses_it),
        cmocka_unit_test(a_load_may_return_only_what_the_line_held_during_its_wait),
        cmocka_unit_test(so_may_a_load_that_comes_home_over_cxl_io),
        cmocka_unit_test(an_answer_that_does_not_fit_its_snoop_is_illegal),
        cmocka_unit_test(a_message_that_nothing_waits_for_is_illegal),
        cmocka_unit_test(a_reserved_opcode_is_illegal),
        cmocka_unit_test(an_unanswered_snoop_is_named),
    };

    return cmocka_run_group_tests(tests, NULL, bench_teardown);
}
