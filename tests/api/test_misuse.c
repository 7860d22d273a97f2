/* Wrong calls, and calls without memory, give errors. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "api/client.h"
#include "base/error.h"
#include "support/failing_alloc.h"

#define NULL_IN(call) MISUSED(call, "null pointer")

TEST(a_setup_refuses_null_pointers)
{
    flitsim_setup *setup = setup_of(EXPANDER);
    flitsim_setup *other = NULL;
    flitsim_sim *sim = NULL;

    NULL_IN(flitsim_setup_from_file(NULL, &other, &error));
    NULL_IN(flitsim_setup_from_file("a", NULL, &error));
    NULL_IN(flitsim_setup_from_text(NULL, "a", &other, &error));
    NULL_IN(flitsim_setup_from_text("a", "a", NULL, &error));
    NULL_IN(flitsim_setup_from_example(NULL, &other, &error));
    NULL_IN(flitsim_setup_from_example("expander", NULL, &error));
    NULL_IN(flitsim_setup_set(NULL, "a", "b", &error));
    NULL_IN(flitsim_setup_set(setup, NULL, "b", &error));
    NULL_IN(flitsim_setup_set(setup, "a", NULL, &error));
    NULL_IN(flitsim_setup_set_seed(NULL, 1, &error));
    NULL_IN(flitsim_setup_set_trace(NULL, "a", &error));
    NULL_IN(flitsim_setup_set_output(NULL, FLITSIM_OUTPUT_PCAP, "a", &error));
    NULL_IN(flitsim_setup_observe(NULL, NULL, NULL, NULL, &error));
    NULL_IN(flitsim_sim_new(NULL, &sim, &error));
    NULL_IN(flitsim_sim_new(setup, NULL, &error));
    flitsim_setup_free(NULL);
    flitsim_setup_free(setup);
}

/* All that take a simulation or its memory, with arguments that are otherwise right. */
static void refuse_all(flitsim_sim *sim, flitsim_memory *memory, const char *part)
{
    const char *text = NULL;
    double value = 0;
    bool flag = false;

    MISUSED(flitsim_sim_run(sim, 0, &error), part);
    MISUSED(flitsim_sim_advance(sim, 0, &error), part);
    MISUSED(flitsim_sim_step(sim, 0, &flag, &error), part);
    MISUSED(flitsim_sim_fire_event(sim, "e", &error), part);
    MISUSED(flitsim_sim_add_event(sim, "e", "{do: cut, link: slot}", &error), part);
    MISUSED(flitsim_sim_result_json(sim, &text, &error), part);
    MISUSED(flitsim_sim_result_text(sim, &text, &error), part);
    MISUSED(flitsim_sim_result_number(sim, "seed", &value, &error), part);
    MISUSED(flitsim_sim_passed(sim, &flag, &error), part);
    MISUSED(flitsim_sim_memory(sim, "app", &memory, &error), part);
    MISUSED(flitsim_memory_read(memory, 0, &flag, 1, &error), part);
    MISUSED(flitsim_memory_write(memory, 0, &flag, 1, &error), part);
    MISUSED(flitsim_memory_on_completion(memory, NULL, NULL, &error), part);
    flitsim_sim_free(sim);
}

TEST(a_simulation_refuses_null_pointers)
{
    flitsim_sim *sim = expander(NULL, NULL);
    flitsim_memory *memory = memory_of(sim, "app");
    double value = 0;

    refuse_all(NULL, NULL, "null pointer");
    NULL_IN(flitsim_memory_submit_read(NULL, 0, 1, 0, &error));
    NULL_IN(flitsim_memory_submit_write(NULL, 0, NULL, 1, 0, &error));
    NULL_IN(flitsim_memory_read(memory, 0, NULL, 1, &error));
    NULL_IN(flitsim_memory_write(memory, 0, NULL, 1, &error));
    NULL_IN(flitsim_sim_step(sim, 0, NULL, &error));
    NULL_IN(flitsim_sim_fire_event(sim, NULL, &error));
    NULL_IN(flitsim_sim_add_event(sim, NULL, "", &error));
    NULL_IN(flitsim_sim_add_event(sim, "e", NULL, &error));
    NULL_IN(flitsim_sim_result_json(sim, NULL, &error));
    NULL_IN(flitsim_sim_result_text(sim, NULL, &error));
    NULL_IN(flitsim_sim_result_number(sim, NULL, &value, &error));
    NULL_IN(flitsim_sim_result_number(sim, "seed", NULL, &error));
    NULL_IN(flitsim_sim_passed(sim, NULL, &error));
    NULL_IN(flitsim_sim_memory(sim, NULL, &memory, &error));
    NULL_IN(flitsim_sim_memory(sim, "app", NULL, &error));
    assert_true(flitsim_sim_now_ps(NULL) == 0 && flitsim_sim_next_ps(NULL) == 0);
    assert_false(flitsim_sim_is_over(NULL) || flitsim_memory_can_accept(NULL));
    assert_int_equal(flitsim_memory_size_bytes(NULL), 0);
    assert_string_equal(flitsim_error_message(NULL), "");
    assert_string_equal(flitsim_error_location(NULL), "");
    assert_true(finish(sim));
    flitsim_sim_free(sim);
}

TEST(packets_refuse_what_is_wrong)
{
    flitsim_packet *packet = NULL;
    const char *fields[] = { "Tag", NULL };

    NULL_IN(flitsim_packet_decode(NULL, "", 0, &packet, &error));
    NULL_IN(flitsim_packet_decode("tlp", NULL, 0, &packet, &error));
    NULL_IN(flitsim_packet_decode("tlp", "", 0, NULL, &error));
    NULL_IN(flitsim_packet_encode("tlp", NULL, 1, &packet, &error));
    NULL_IN(flitsim_packet_encode("tlp", fields, 2, &packet, &error));
    MISUSED(flitsim_packet_encode("tlp", fields, 1, &packet, &error), "FIELD=VALUE");
    MISUSED(flitsim_packet_encode("flit", NULL, 0, &packet, &error), "flit-down");
    assert_true(flitsim_packet_bytes(NULL) == NULL && flitsim_packet_json(NULL) == NULL);
    assert_true(flitsim_packet_size_bytes(NULL) == 0 && !flitsim_packet_crc_ok(NULL));
    assert_null(flitsim_packet_field(NULL, "Tag"));
    flitsim_packet_free(NULL);
}

TEST(wrong_names_are_told_from_right_ones)
{
    flitsim_sim *sim = expander("workloads.own", "{agent: cpu, target: cpu, requests: 1}");
    flitsim_setup *setup = NULL;
    flitsim_memory *memory = NULL;
    double value = 0;

    MISUSED(flitsim_sim_memory(sim, "apq", &memory, &error), "did you mean 'app'?");
    MISUSED(flitsim_sim_memory(sim, "cpu.core0", &memory, &error), "pattern: external");
    MISUSED(flitsim_sim_memory(sim, "own", &memory, &error), "makes its own accesses");
    MISUSED(flitsim_sim_result_number(sim, "workloads.app.raeds", &value, &error), "'reads'?");
    MISUSED(flitsim_sim_result_number(sim, "links.slot.mode", &value, &error), "no number");
    MISUSED(flitsim_sim_result_number(sim, "", &value, &error), "no number");
    flitsim_sim_free(sim);

    MISUSED(flitsim_setup_from_example("expandr", &setup, &error), "did you mean 'expander'?");
    assert_null(flitsim_example_name(SIZE_MAX));
    OK(flitsim_setup_from_example(flitsim_example_name(1), &setup, &error));
    flitsim_setup_free(setup);
    setup = setup_of(EXPANDER);
    MISUSED(flitsim_setup_set(setup, "seed=1", "", &error), "has a '='");
    MISUSED(flitsim_setup_set_output(setup, 99, "a", &error), "no output 99");
    OK(flitsim_setup_set(setup, "workloads.app.requests", "5", &error));
    FAILS(flitsim_sim_new(setup, &sim, &error), FLITSIM_ERR_SCENARIO,
          "'requests' does not go with 'pattern: external'");
    assert_null(sim);
    flitsim_setup_free(setup);
}

TEST(requests_keep_to_their_range_their_room_and_the_run)
{
    flitsim_sim *sim = expander(NULL, NULL);
    flitsim_memory *memory = memory_of(sim, "app");
    uint8_t data[2];

    MISUSED(flitsim_memory_read(memory, 4 * GIB - 1, data, 2, &error), "pass the end");
    MISUSED(flitsim_memory_write(memory, UINT64_MAX, data, 2, &error), "pass the end");
    MISUSED(flitsim_memory_read(memory, 1, data, SIZE_MAX, &error), "pass the end");
    MISUSED(flitsim_memory_submit_read(memory, 4 * GIB, 1, 0, &error), "pass the end");
    MISUSED(flitsim_memory_submit_read(memory, 63, 2, 0, &error), "in one line");
    MISUSED(flitsim_memory_submit_write(memory, 0, NULL, 0, 0, &error), "1 to 64 bytes");
    for (uint64_t i = 0; i < 4; i++)
        OK(flitsim_memory_submit_read(memory, 0, 64, i, &error));
    FAILS(flitsim_memory_submit_read(memory, 0, 64, 4, &error), FLITSIM_ERR_BUSY, "no request");

    assert_true(finish(sim));
    assert_int_equal(count(sim, "workloads.app.reads"), 4);
    assert_false(flitsim_memory_can_accept(memory));
    MISUSED(flitsim_memory_submit_read(memory, 0, 64, 0, &error), "after the run had ended");
    MISUSED(flitsim_memory_read(memory, 0, data, 1, &error), "after the run had ended");
    MISUSED(flitsim_sim_add_event(sim, "e", "{}", &error), "after the run had ended");
    OK(flitsim_sim_advance(sim, FLITSIM_END, &error));
    flitsim_sim_free(sim);
}

struct meddler {
    flitsim_sim *sim;
    flitsim_memory *memory;
    unsigned completions;
    unsigned flits;
};

static void meddle_on_completion(void *context, const struct flitsim_completion *completion)
{
    struct meddler *meddler = context;

    (void)completion;
    refuse_all(meddler->sim, meddler->memory, "inside a callback");
    meddler->completions++;
}

static void meddle_on_traffic(void *context, const struct flitsim_traffic *traffic)
{
    struct meddler *meddler = context;

    if (meddler->memory == NULL)
        return;
    assert_int_equal(flitsim_sim_now_ps(meddler->sim), traffic->arrived_ps);
    refuse_all(meddler->sim, meddler->memory, "inside a callback");
    MISUSED(flitsim_memory_submit_read(meddler->memory, 0, 1, 0, &error), "inside a callback");
    meddler->flits++;
}

TEST(a_callback_cannot_upset_the_run)
{
    flitsim_setup *setup = setup_of(EXPANDER);
    struct meddler meddler = { 0 };

    OK(flitsim_setup_observe(setup, NULL, meddle_on_traffic, &meddler, &error));
    meddler.sim = boot(setup);
    meddler.memory = memory_of(meddler.sim, "app");
    OK(flitsim_memory_on_completion(meddler.memory, meddle_on_completion, &meddler, &error));
    OK(flitsim_memory_submit_read(meddler.memory, 0, 1, 0, &error));
    assert_true(finish(meddler.sim));
    assert_true(meddler.completions == 1 && meddler.flits > 1);
    flitsim_sim_free(meddler.sim);
}

TEST(after_an_error_each_call_gives_it_again)
{
    flitsim_sim *sim = expander("workloads.late", "{agent: cpu, target: cpu, offered: 1kB/s, "
                                                  "start: 35999s}");
    flitsim_memory *memory = memory_of(sim, "app");
    bool flag = true;

    FAILS(flitsim_sim_run(sim, FLITSIM_END, &error), FLITSIM_ERR_SCENARIO, "limit");
    FAILS(flitsim_sim_advance(sim, 1, &error), FLITSIM_ERR_SCENARIO, "limit");
    FAILS(flitsim_memory_read(memory, 0, &flag, 1, &error), FLITSIM_ERR_SCENARIO, "limit");
    FAILS(flitsim_memory_submit_read(memory, 0, 1, 0, &error), FLITSIM_ERR_SCENARIO, "limit");
    FAILS(flitsim_sim_fire_event(sim, "e", &error), FLITSIM_ERR_SCENARIO, "limit");
    OK(flitsim_sim_passed(sim, &flag, &error));
    assert_true(!flag && flitsim_sim_is_over(sim) && !flitsim_memory_can_accept(memory));
    flitsim_sim_free(sim);
}

/* Out of memory */

struct session {
    const char *output;
    flitsim_setup *setup;
    flitsim_sim *sim;
    flitsim_packet *packet;
};

static void ignore(void *context, const struct flitsim_traffic *traffic)
{
    (void)context, (void)traffic;
}

static enum flitsim_status use_everything(struct session *session, flitsim_error **err)
{
    static uint8_t data[16 * KIB];
    flitsim_memory *memory = NULL;
    const char *text = NULL;
    double value = 0;

    TRY(flitsim_setup_from_text(EXPANDER, NULL, &session->setup, err));
    TRY(flitsim_setup_set(session->setup, "workloads.app.outstanding", "512", err));
    TRY(flitsim_setup_set_output(session->setup, FLITSIM_OUTPUT_HTML, session->output, err));
    TRY(flitsim_setup_observe(session->setup, "slot", ignore, NULL, err));
    TRY(flitsim_sim_new(session->setup, &session->sim, err));
    TRY(flitsim_sim_memory(session->sim, "app", &memory, err));
    TRY(flitsim_memory_submit_write(memory, 0, NULL, 8, 0, err));
    TRY(flitsim_memory_write(memory, 1, data, sizeof(data), err));
    TRY(flitsim_sim_add_event(session->sim, "e", "{do: reset, part: mem, kind: hot}", err));
    TRY(flitsim_memory_read(memory, 0, data, 100, err));
    TRY(flitsim_sim_run(session->sim, FLITSIM_END, err));
    TRY(flitsim_sim_result_text(session->sim, &text, err));
    TRY(flitsim_sim_result_number(session->sim, "checks.violation_count", &value, err));
    assert_true(value == 0);
    return flitsim_packet_encode("dllp", (const char *[]){ "Type=Ack" }, 1, &session->packet, err);
}

TEST(any_allocation_may_fail)
{
    char path[] = "/tmp/flitsim-XXXXXX";
    unsigned failures = 0;
    bool reached = true;

    close(mkstemp(path));
    for (unsigned nth = 1; reached; nth++) {
        struct session session = { .output = path };
        flitsim_error *error = NULL;

        countdown = nth;
        enum flitsim_status status = use_everything(&session, &error);
        reached = countdown == 0;
        countdown = 0;

        if (status != FLITSIM_OK)
            check_status(status, error, FLITSIM_ERR_MEMORY, "out of memory", "a call");
        failures += status != FLITSIM_OK;
        assert_true(reached || status == FLITSIM_OK);
        flitsim_packet_free(session.packet);
        flitsim_sim_free(session.sim);
        flitsim_setup_free(session.setup);
    }
    assert_true(failures > 20);
    unlink(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_setup_refuses_null_pointers),
        cmocka_unit_test(a_simulation_refuses_null_pointers),
        cmocka_unit_test(packets_refuse_what_is_wrong),
        cmocka_unit_test(wrong_names_are_told_from_right_ones),
        cmocka_unit_test(requests_keep_to_their_range_their_room_and_the_run),
        cmocka_unit_test(a_callback_cannot_upset_the_run),
        cmocka_unit_test(after_an_error_each_call_gives_it_again),
        cmocka_unit_test(any_allocation_may_fail),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
