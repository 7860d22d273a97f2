/* A program's own loads and stores: blocking, and through the back end. */
#include <math.h>
#include <stdio.h>

#include "api/client.h"
#include "base/random.h"

#define SPAN_BYTES 2048U

#define ALL_KINDS                                                                             \
    "components: {cpu: {kind: host, cores: 4}, far: {kind: host}, mem: {kind: type3},\n"      \
    "  nic: {kind: type1}, gpu: {kind: type2}, ssd: {kind: pcie},\n"                          \
    "  req: {kind: genz-requester}, pal: {kind: genz-requester}, zsw: {kind: genz-switch},\n" \
    "  zmem: {kind: genz-memory}}\n"                                                          \
    "links: {a: {ends: [cpu, mem]}, b: {ends: [cpu, nic]}, c: {ends: [cpu, gpu]},\n"          \
    "  d: {ends: [cpu, ssd]}, e: {ends: [cpu, far]},\n"                                       \
    "  f: {ends: [req, zsw]}, g: {ends: [pal, zsw]}, h: {ends: [zsw, zmem]}}\n"               \
    "buffers: {page: {in: cpu, size: 4KiB}}\n"

static flitsim_sim *with_workloads(const char *const *keys, size_t keys_count)
{
    flitsim_setup *setup = setup_of(ALL_KINDS);

    for (size_t i = 0; i < keys_count; i++) {
        char path[] = "workloads.a";
        char value[128];

        path[strlen(path) - 1] = (char)('a' + i);
        snprintf(value, sizeof(value), "{pattern: external, %s}", keys[i]);
        OK(flitsim_setup_set(setup, path, value, &error));
    }
    return boot(setup);
}

/* Ranges at random, each through one of the first workloads, against a plain array. */
static void exercise(flitsim_sim *sim, size_t workloads)
{
    struct random random = flitsim_random_stream(1, "test", "ranges");
    uint8_t model[SPAN_BYTES] = { 0 };
    uint8_t data[SPAN_BYTES];

    for (unsigned round = 0; round < 150; round++) {
        const char name[] = { (char)('a' + flitsim_random_next(&random) % workloads), '\0' };
        size_t size_bytes = flitsim_random_next(&random) % 300;
        size_t offset = flitsim_random_next(&random) % (SPAN_BYTES - size_bytes);

        if (round % 2 == 0) {
            for (size_t i = 0; i < size_bytes; i++)
                model[offset + i] = (uint8_t)flitsim_random_next(&random);
            OK(flitsim_memory_write(memory_of(sim, name), offset, model + offset, size_bytes,
                                    &error));
        } else {
            OK(flitsim_memory_read(memory_of(sim, name), offset, data, size_bytes, &error));
            assert_memory_equal(data, model + offset, size_bytes);
        }
    }
    assert_true(finish(sim));
}

TEST(every_agent_reads_what_it_wrote_and_is_checked)
{
    static const char *const ways[] = {
        "agent: cpu, target: cpu",
        "agent: cpu, target: mem",
        "agent: cpu, target: mem, cached: true",
        "agent: cpu, target: {mem: 50%, cpu: rest}, page_size: 256B",
        "agent: cpu, target: gpu, path: io",
        "agent: cpu, target: page",
        "agent: cpu.core1, target: gpu",
        "agent: far, target: mem",
        "agent: nic, target: mem, ordered: true",
        "agent: gpu, target: gpu",
        "agent: ssd, target: cpu",
        "agent: ssd, target: mem, ats: true",
        "agent: req, target: zmem",
        "agent: req, target: zmem, cached: true",
    };

    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        flitsim_sim *sim = with_workloads(&ways[i], 1);

        exercise(sim, 1);
        assert_true(count(sim, "workloads.a.reads") > 150);
        assert_int_equal(count(sim, "checks.reads_checked"), count(sim, "workloads.a.reads"));
        flitsim_sim_free(sim);
    }
}

TEST(agents_with_one_target_see_each_others_data)
{
    static const char *const cxl[] = {
        "agent: cpu, target: mem", "agent: cpu.core2, target: mem, cached: true",
        "agent: far, target: mem", "agent: nic, target: mem",
        "agent: gpu, target: mem", "agent: ssd, target: mem, ats: true",
    };
    static const char *const genz[] = { "agent: req, target: zmem", "agent: pal, target: zmem" };
    flitsim_sim *sim = with_workloads(cxl, COUNT_OF(cxl));

    exercise(sim, COUNT_OF(cxl));
    assert_true(count(sim, "checks.reads_checked") > 150);
    flitsim_sim_free(sim);
    sim = with_workloads(genz, COUNT_OF(genz));
    exercise(sim, COUNT_OF(genz));
    flitsim_sim_free(sim);
}

TEST(a_footprint_gives_addresses_of_its_own)
{
    static const char *const ways[] = { "agent: cpu, target: mem",
                                        "agent: cpu, target: mem, footprint: 8KiB" };
    flitsim_sim *sim = with_workloads(ways, COUNT_OF(ways));
    char byte = 1;

    assert_int_equal(flitsim_memory_size_bytes(memory_of(sim, "b")), 8 * KIB);
    OK(flitsim_memory_write(memory_of(sim, "a"), 0, "x", 1, &error));
    OK(flitsim_memory_read(memory_of(sim, "b"), 0, &byte, 1, &error));
    assert_int_equal(byte, 0);
    flitsim_sim_free(sim);
}

TEST(an_offset_is_the_devices_own_address)
{
    flitsim_sim *sim = expander("components.mem.poisoned", "[0xc0000040]");
    flitsim_memory *memory = memory_of(sim, "app");
    uint8_t data[192] = { 0 };

    assert_int_equal(flitsim_memory_size_bytes(memory), 4 * GIB);
    FAILS(flitsim_memory_read(memory, 0xc0000000, data, sizeof(data), &error), FLITSIM_ERR_ACCESS,
          "a load by 'app' at offset 0xc0000040 failed: the line is poisoned");
    OK(flitsim_memory_write(memory, 0xc0000040, data, 64, &error));
    OK(flitsim_memory_read(memory, 0xc0000000, data, sizeof(data), &error));
    OK(flitsim_memory_write(memory, 4 * GIB - 1, "z", 1, &error));
    assert_true(finish(sim));
    assert_int_equal(count(sim, "workloads.app.poisoned"), 1);
    flitsim_sim_free(sim);
}

TEST(a_load_takes_as_long_as_that_of_a_built_in_workload)
{
    flitsim_sim *sim = expander(NULL, NULL);
    flitsim_sim *built_in =
        expander("workloads.app", "{agent: cpu, target: mem, pattern: sequential, requests: 1}");
    uint8_t line[FLITSIM_LINE_BYTES];

    OK(flitsim_memory_read(memory_of(sim, "app"), 0, line, sizeof(line), &error));
    assert_true(finish(built_in));
    assert_near((double)flitsim_sim_now_ps(sim) / 1000,
                number(built_in, "workloads.app.read_latency_ns.max"), 1e-9);
    assert_true(isnan(number(sim, "workloads.app.write_latency_ns.mean")));
    flitsim_sim_free(sim);
    flitsim_sim_free(built_in);
}

TEST(a_flawed_device_fails_the_checks)
{
    static const char *const flaws[] = { "corrupt-data", "drop-write", "drop-response" };
    static uint8_t data[256 * KIB];

    for (size_t i = 0; i < COUNT_OF(flaws); i++) {
        flitsim_sim *sim = expander("components.mem.flaws", flaws[i]);
        flitsim_memory *memory = memory_of(sim, "app");
        const char *text = "";

        memset(data, 0x5A, sizeof(data));
        if (i == 2) {
            FAILS(flitsim_memory_write(memory, 0, data, sizeof(data), &error), FLITSIM_ERR_ACCESS,
                  "nothing moves");
        } else {
            OK(flitsim_memory_write(memory, 0, data, sizeof(data), &error));
            OK(flitsim_memory_read(memory, 0, data, sizeof(data), &error));
        }
        assert_false(finish(sim));
        OK(flitsim_sim_result_text(sim, &text, &error));
        assert_contains(text, i == 2 ? "app waits for" : "wrong data from mem");
        flitsim_sim_free(sim);
    }
}

/* The cut fails the lost store while a later call waits, and that call has an offset of its own. */
TEST(a_line_that_was_given_up_does_not_count_for_a_later_call)
{
    static uint8_t data[256 * KIB];
    flitsim_sim *sim = expander("components.mem.flaws", "drop-response");
    flitsim_memory *memory = memory_of(sim, "app");

    FAILS(flitsim_memory_write(memory, 0, data, sizeof(data), &error), FLITSIM_ERR_ACCESS,
          "nothing moves");
    OK(flitsim_sim_add_event(sim, "cut", "{do: cut, link: slot}", &error));
    FAILS(flitsim_memory_read(memory, 0x100000, data, 1, &error), FLITSIM_ERR_ACCESS,
          "a load by 'app' at offset 0x100000");
    flitsim_sim_free(sim);
}

/* The back end */

#define REQUESTS 3000U

struct client {
    flitsim_sim *sim;
    flitsim_memory *memory;
    bool has_data;
    bool submits_in_callback;
    struct random random;
    uint8_t model[SPAN_BYTES];
    struct sent {
        struct flitsim_completion as;
        uint8_t data[FLITSIM_LINE_BYTES];
        bool is_back;
    } sent[REQUESTS];
    uint64_t submitted;
    uint64_t completed;
};

static void submit(struct client *client)
{
    uint64_t tag = client->submitted++;
    struct sent *sent = &client->sent[tag];
    uint64_t dice = flitsim_random_next(&client->random);
    uint64_t offset = (dice >> 8) % SPAN_BYTES & (dice & 2 ? ~0U : ~63U);
    size_t size_bytes = dice & 2 ? 1 + (dice >> 32) % (64 - offset % 64) : 64;

    sent->as = (struct flitsim_completion){ .offset = offset,
                                            .size_bytes = size_bytes,
                                            .is_write = dice & 1,
                                            .submitted_ps = flitsim_sim_now_ps(client->sim) };
    for (size_t i = 0; sent->as.is_write && i < size_bytes; i++)
        client->model[offset + i] = (uint8_t)(tag + i);
    memcpy(sent->data, client->model + offset, size_bytes);
    if (sent->as.is_write)
        OK(flitsim_memory_submit_write(client->memory, offset, client->has_data ? sent->data : NULL,
                                       size_bytes, tag, &error));
    else
        OK(flitsim_memory_submit_read(client->memory, offset, size_bytes, tag, &error));
}

static void completed(void *context, const struct flitsim_completion *completion)
{
    struct client *client = context;
    struct sent *sent = &client->sent[completion->tag];

    if (client->submits_in_callback && client->submitted < REQUESTS)
        submit(client);
    assert_false(sent->is_back);
    assert_int_equal(completion->outcome, FLITSIM_DONE);
    assert_int_equal(completion->offset, sent->as.offset);
    assert_int_equal(completion->size_bytes, sent->as.size_bytes);
    assert_int_equal(completion->submitted_ps, sent->as.submitted_ps);
    assert_int_equal(completion->completed_ps, flitsim_sim_now_ps(client->sim));
    assert_int_equal(completion->is_write, sent->as.is_write);
    assert_int_equal(completion->data == NULL, sent->as.is_write);
    if (client->has_data && completion->data != NULL)
        assert_memory_equal(completion->data, sent->data, completion->size_bytes);
    sent->is_back = true;
    client->completed++;
}

/* With a tick of 0, it submits from the callback. Gives the digest. */
static uint64_t drive(bool has_data, uint64_t tick_ps)
{
    struct client *client = test_calloc(1, sizeof(*client));

    client->sim = expander("workloads.app.outstanding", "32");
    client->memory = memory_of(client->sim, "app");
    client->has_data = has_data;
    client->submits_in_callback = tick_ps == 0;
    client->random = flitsim_random_stream(2, "test", "requests");
    OK(flitsim_memory_on_completion(client->memory, completed, client, &error));
    for (uint64_t ticks = 0; client->submitted < REQUESTS && (ticks == 0 || tick_ps > 0); ticks++) {
        assert_int_equal(flitsim_sim_now_ps(client->sim), ticks * tick_ps);
        while (client->submitted < REQUESTS && flitsim_memory_can_accept(client->memory))
            submit(client);
        assert_true(client->submitted - client->completed <= 32);
        OK(flitsim_sim_advance(client->sim, tick_ps, &error));
    }
    assert_true(finish(client->sim));
    assert_int_equal(client->completed, REQUESTS);
    assert_true(count(client->sim, "checks.reads_checked") > REQUESTS / 3);

    uint64_t result = digest(client->sim);

    flitsim_sim_free(client->sim);
    test_free(client);
    return result;
}

TEST(requests_come_back_once_with_their_tags_and_the_data_of_their_turn)
{
    assert_int_equal(drive(true, 1000), drive(false, 1000));
    assert_int_equal(drive(true, 0), drive(false, 0));
    (void)drive(true, 5 * US);
}

TEST(an_idle_run_waits_and_its_time_moves)
{
    flitsim_sim *sim = expander("until", "2s");
    uint8_t byte = 0;

    OK(flitsim_sim_run(sim, SECOND, &error));
    OK(flitsim_sim_run(sim, 5, &error));
    assert_int_equal(flitsim_sim_now_ps(sim), SECOND);
    assert_int_equal(flitsim_sim_next_ps(sim), FLITSIM_END);
    assert_int_equal(count(sim, "partial"), 1);
    OK(flitsim_sim_run(sim, 2 * SECOND - NS, &error));
    FAILS(flitsim_memory_read(memory_of(sim, "app"), 0, &byte, 1, &error), FLITSIM_ERR_ACCESS,
          "the run ended");
    assert_true(flitsim_sim_is_over(sim));
    assert_int_equal(flitsim_sim_now_ps(sim), 2 * SECOND);
    flitsim_sim_free(sim);

    sim = expander("until", "1ms");
    OK(flitsim_sim_advance(sim, SECOND, &error));
    assert_true(flitsim_sim_is_over(sim));
    assert_int_equal(flitsim_sim_now_ps(sim), MS);
    flitsim_sim_free(sim);
}

TEST(built_in_workloads_and_their_baselines_run_beside_it)
{
    flitsim_sim *sim =
        expander("workloads.noise", "{agent: cpu, target: mem, baseline: cpu, read_share: 50%, "
                                    "requests: 20000, footprint: 64KiB}");
    uint8_t data[4] = { 0 };
    unsigned steps = 0;

    OK(flitsim_memory_write(memory_of(sim, "app"), 62, "abcd", 4, &error));
    OK(flitsim_memory_read(memory_of(sim, "app"), 62, data, 4, &error));
    assert_memory_equal(data, "abcd", 4);
    for (bool reached = false; !reached; steps++)
        OK(flitsim_sim_step(sim, FLITSIM_END, &reached, &error));
    assert_true(steps > 2 && flitsim_sim_is_over(sim) && finish(sim));
    assert_true(number(sim, "workloads.noise.slowdown") > 1);
    flitsim_sim_free(sim);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_agent_reads_what_it_wrote_and_is_checked),
        cmocka_unit_test(agents_with_one_target_see_each_others_data),
        cmocka_unit_test(a_footprint_gives_addresses_of_its_own),
        cmocka_unit_test(an_offset_is_the_devices_own_address),
        cmocka_unit_test(a_load_takes_as_long_as_that_of_a_built_in_workload),
        cmocka_unit_test(a_flawed_device_fails_the_checks),
        cmocka_unit_test(a_line_that_was_given_up_does_not_count_for_a_later_call),
        cmocka_unit_test(requests_come_back_once_with_their_tags_and_the_data_of_their_turn),
        cmocka_unit_test(an_idle_run_waits_and_its_time_moves),
        cmocka_unit_test(built_in_workloads_and_their_baselines_run_beside_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
