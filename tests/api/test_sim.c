/* The public interface, as a program uses it. */
#include <flitsim/flitsim.h>

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "report/json.h"
#include "support/failing_alloc.h"
#include "support/test.h"

#define SYSTEM                                                        \
    "seed: 7\n"                                                       \
    "components: {cpu: {kind: host}, mem: {kind: type3, count: 2}}\n" \
    "links: {slot: {ends: [cpu, mem], bit_error_rate: 1e-5}}\n"
#define LOAD "workloads: {load: {agent: cpu, target: mem, baseline: cpu, read_share: 60%, "

static const char *const scenarios[] = {
    SYSTEM LOAD "requests: 3000}}\n",
    SYSTEM LOAD "offered: 5GB/s, start: 1us}}\nuntil: 20us\n",
};

struct file {
    char path[32];
};

static struct file save(const char *text)
{
    struct file file = { "/tmp/flitsim-XXXXXX" };
    int descriptor = mkstemp(file.path);

    assert_true(descriptor >= 0);
    assert_int_equal(write(descriptor, text, strlen(text)), strlen(text));
    close(descriptor);
    return file;
}

static flitsim_sim *open_text(const char *text, uint64_t seed)
{
    struct file file = save(text);
    flitsim_sim *sim = NULL;

    assert_int_equal(flitsim_sim_open(file.path, seed, &sim, NULL), FLITSIM_OK);
    unlink(file.path);
    return sim;
}

struct outcome {
    uint64_t digest;
    double time_ns;
    bool partial;
};

static struct outcome run_to(flitsim_sim *sim, uint64_t until_ps)
{
    const char *json = NULL;

    assert_int_equal(flitsim_sim_run(sim, until_ps, NULL), FLITSIM_OK);
    assert_int_equal(flitsim_sim_result_json(sim, &json, NULL), FLITSIM_OK);

    struct json_object *result = json_tokener_parse(json);
    assert_non_null(result);
    struct outcome outcome = {
        .digest = strtoull(flitsim_json_text_at(result, "digest"), NULL, 16),
        .time_ns = flitsim_json_number_at(result, "sim_time_ns"),
        .partial = flitsim_json_number_at(result, "partial") != 0,
    };
    json_object_put(result);
    return outcome;
}

static uint64_t digest_of(const char *text, uint64_t seed)
{
    flitsim_sim *sim = open_text(text, seed);
    struct outcome outcome = run_to(sim, FLITSIM_END);

    assert_false(outcome.partial);
    flitsim_sim_free(sim);
    return outcome.digest;
}

TEST(the_seed_is_the_scenarios_unless_one_is_given)
{
    uint64_t digest = digest_of(scenarios[0], FLITSIM_SCENARIO_SEED);

    assert_int_equal(digest_of(scenarios[0], 7), digest);
    assert_int_not_equal(digest_of(scenarios[0], 8), digest);
}

TEST(steps_and_a_neighbour_leave_the_result_the_same)
{
    for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
        flitsim_sim *sim = open_text(scenarios[i], 1);
        flitsim_sim *neighbour = open_text(scenarios[i], 2);
        struct outcome outcome = { .partial = true };
        unsigned steps = 0;

        for (uint64_t until_ps = 0; outcome.partial; until_ps += 777777, steps++) {
            (void)run_to(neighbour, until_ps);
            outcome = run_to(sim, until_ps);
            assert_true(outcome.time_ns <= (double)until_ps / (double)NS);
        }
        assert_true(steps > 10);
        assert_int_equal(outcome.digest, digest_of(scenarios[i], 1));
        assert_int_equal(run_to(sim, FLITSIM_END).digest, outcome.digest);
        flitsim_sim_free(sim);
        flitsim_sim_free(neighbour);
    }
}

TEST(a_bad_scenario_gives_its_place_and_no_handle)
{
    struct file file = save("components:\n  cpu: {kind: hots}\n");
    flitsim_sim *sim = NULL;
    flitsim_error *error = NULL;

    assert_int_equal(flitsim_sim_open(file.path, 1, &sim, &error), FLITSIM_ERR_SCENARIO);
    assert_null(sim);
    assert_contains(flitsim_error_location(error), ":2:15");
    assert_contains(flitsim_error_message(error), "did you mean 'host'?");
    flitsim_error_free(error);
    unlink(file.path);
    assert_int_equal(flitsim_sim_open(file.path, 1, &sim, NULL), FLITSIM_ERR_SCENARIO);
}

TEST(an_error_ends_the_run)
{
    flitsim_sim *sim = open_text("components: {cpu: {kind: host}}\n"
                                 "workloads: {w: {agent: cpu, target: cpu, offered: 1kB/s, "
                                 "start: 35999s}}\n",
                                 1);

    for (unsigned call = 0; call < 2; call++) {
        flitsim_error *error = NULL;

        assert_int_equal(flitsim_sim_run(sim, FLITSIM_END, &error), FLITSIM_ERR_SCENARIO);
        assert_contains(flitsim_error_message(error), "limit of 36000 s");
        flitsim_error_free(error);
    }
    assert_true(run_to(sim, 0).partial);
    flitsim_sim_free(sim);
}

TEST(null_pointers_are_refused)
{
    flitsim_sim *sim = NULL;
    const char *json = NULL;

    assert_int_equal(flitsim_sim_open(NULL, 1, &sim, NULL), FLITSIM_ERR_USAGE);
    assert_int_equal(flitsim_sim_open("a.yaml", 1, NULL, NULL), FLITSIM_ERR_USAGE);
    assert_int_equal(flitsim_sim_run(NULL, 0, NULL), FLITSIM_ERR_USAGE);
    assert_int_equal(flitsim_sim_result_json(NULL, &json, NULL), FLITSIM_ERR_USAGE);
    flitsim_sim_free(NULL);
}

static void fail_each_allocation(const char *text)
{
    struct file file = save(text);
    uint64_t digest = digest_of(text, 1);
    unsigned failures = 0;
    bool reached = true;

    for (unsigned nth = 1; reached; nth++) {
        flitsim_sim *sim = NULL;
        const char *json = NULL;

        countdown = nth;
        enum flitsim_status status = flitsim_sim_open(file.path, 1, &sim, NULL);
        if (status == FLITSIM_OK)
            status = flitsim_sim_run(sim, FLITSIM_END, NULL);
        if (status == FLITSIM_OK)
            status = flitsim_sim_result_json(sim, &json, NULL);
        reached = countdown == 0;
        countdown = 0;

        if (status == FLITSIM_OK)
            assert_int_equal(run_to(sim, FLITSIM_END).digest, digest);
        else
            assert_int_equal(status, FLITSIM_ERR_MEMORY);
        failures += status != FLITSIM_OK;
        flitsim_sim_free(sim);
    }
    assert_true(failures > 10);
    unlink(file.path);
}

TEST(any_allocation_may_fail)
{
    fail_each_allocation(SYSTEM LOAD "requests: 200, cached: true}}\nexpect: [seed == 1]\n");
    fail_each_allocation(
        "components: {h: {kind: host, count: 2}, sw: {kind: switch},\n"
        "  m: {kind: type3, media: ideal, logical_devices: 3, qos: true}}\n"
        "links: {up: {ends: [h, sw]}, down: {ends: [sw, m]}}\n"
        "pools: {p: {hosts: h, devices: [m.ld0, m.ld1]}}\n"
        "workloads: {v: {agent: h0, target: {p: 50%, m.ld2: rest}, requests: 20},\n"
        "  w: {agent: h1, target: m.ld2, requests: 20}}\n"
        "events: {move: {at: 5us, do: bind, part: m.ld2, to: h1}}\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_seed_is_the_scenarios_unless_one_is_given),
        cmocka_unit_test(steps_and_a_neighbour_leave_the_result_the_same),
        cmocka_unit_test(a_bad_scenario_gives_its_place_and_no_handle),
        cmocka_unit_test(an_error_ends_the_run),
        cmocka_unit_test(null_pointers_are_refused),
        cmocka_unit_test(any_allocation_may_fail),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
