/* The compliance tests on a user's own devices.
 *
 * The tests own their time, and so does an RTL simulator. So they run as a task, which stands still
 * whenever a polled device is to have its next tick. */
#include <stdlib.h>
#include <string.h>

#include "api/handles.h"
#include "comply/comply.h"

struct flitsim_suite {
    struct scenario *scenario;
    struct comply_options options;

    struct sim home; /* of the task; its time never moves */
    struct tasks tasks;
    struct task *task; /* NULL unless the tests are running on it */
    bool has_begun;
    bool is_over;
    bool is_abandoned;
    bool is_in_hook;
    uint64_t span_ps; /* that the caller has given last */
    uint64_t tick_ps; /* of the system under test: when the caller next polls */

    enum flitsim_status status;
    flitsim_error *error;
    struct json_object *result;
    struct text text;
};

static void yield(const flitsim_suite *suite)
{
    if (suite->task != NULL && suite->span_ps != FLITSIM_END && !suite->is_abandoned)
        flitsim_task_sleep(suite->task, 0);
}

/* Time in which no device is busy passes without the caller. */
static uint64_t await_tick(void *owner, const struct dock *dock, uint64_t now_ps)
{
    flitsim_suite *suite = owner;

    if (now_ps >= suite->tick_ps) {
        yield(suite);
        suite->tick_ps = now_ps + min_u64(suite->span_ps, NEVER - now_ps);
    }
    if (suite->is_abandoned)
        flitsim_stop(dock->sim);
    return flitsim_dock_is_busy(dock) ? suite->tick_ps : NEVER;
}

static void guard(void *owner, bool is_in_hook)
{
    ((flitsim_suite *)owner)->is_in_hook = is_in_hook;
}

/* Between two systems, no device has anything to do. */
static bool go_on(void *context, const struct comply_progress *progress)
{
    flitsim_suite *suite = context;

    (void)progress;
    suite->tick_ps = 0;
    yield(suite);
    return !suite->is_abandoned;
}

static void run_tests(struct task *task, void *context)
{
    flitsim_suite *suite = context;

    suite->task = task;
    suite->status = flitsim_comply(suite->scenario, &suite->options, &suite->result, &suite->error);
    suite->task = NULL;
    suite->is_over = true;
}

static enum flitsim_status check_setup(const flitsim_setup *setup, flitsim_error **err)
{
    for (size_t output = 0; output < OUTPUT_COUNT; output++)
        if (setup->outputs[output] != NULL)
            return MISUSE(err,
                          "a suite writes no files; take '%s' back with "
                          "flitsim_setup_set_output(), and use flitsim_suite_result()",
                          setup->outputs[output]);
    if (setup->observer.observe != NULL)
        return MISUSE(err, "a suite calls no observer; take it back with flitsim_setup_observe()");
    if (setup->source.trace != NULL)
        return MISUSE(err, "a suite runs no trace; take it back with flitsim_setup_set_trace()");
    return FLITSIM_OK;
}

static enum flitsim_status prepare(flitsim_suite *suite, const flitsim_setup *setup,
                                   const char *only, flitsim_error **err)
{
    struct comply_options *options = &suite->options;

    *options = (struct comply_options){
        .iterations = 1, .only_external = true, .go_on = go_on, .context = suite
    };
    suite->tasks.sim = &suite->home;
    TRY(check_setup(setup, err));
    if (only != NULL)
        TRY(strchr(only, '.') != NULL ? flitsim_find_test(only, &options->test, err)
                                      : flitsim_find_area(only, &options->area, err));
    TRY(flitsim_scenario_load(flitsim_setup_source(setup), &suite->scenario, err));
    if (!flitsim_hold_devices(setup, &suite->home.arena, &options->devices))
        return flitsim_fail_memory(err);
    options->devices.driver = (struct dock_driver){ suite, guard, await_tick };
    TRY(flitsim_check_devices(suite->scenario, options->devices, err));
    return options->devices.count > 0
               ? FLITSIM_OK
               : MISUSE(err, "the setup has no device to test; call flitsim_setup_plug() first");
}

enum flitsim_status flitsim_suite_new(const flitsim_setup *setup, const char *only,
                                      flitsim_suite **out, flitsim_error **err)
{
    if (setup == NULL || out == NULL)
        return flitsim_refuse_null(__func__, err);
    *out = NULL;

    flitsim_suite *suite = calloc(1, sizeof(*suite));
    enum flitsim_status status =
        suite != NULL ? prepare(suite, setup, only, err) : flitsim_fail_memory(err);

    if (status == FLITSIM_OK)
        *out = suite;
    else
        flitsim_suite_free(suite);
    return status;
}

static enum flitsim_status check_turn(const flitsim_suite *suite, const char *function,
                                      flitsim_error **err)
{
    if (suite == NULL)
        return flitsim_refuse_null(function, err);
    if (suite->is_in_hook)
        return MISUSE(err, "%s() was called from inside a hook; call it once that has returned",
                      function);
    if (suite->status != FLITSIM_OK)
        flitsim_error_copy(err, suite->error);
    return suite->status;
}

/* Tests that never have to stand still run on the caller's own stack. */
static void go_on_testing(flitsim_suite *suite)
{
    if (!suite->has_begun && suite->span_ps == FLITSIM_END)
        run_tests(NULL, suite);
    else if (!suite->has_begun)
        flitsim_task_start(&suite->tasks, run_tests, suite);
    suite->has_begun = true;
    flitsim_clock_run(&suite->home.clock, NEVER, 1);
    if (suite->home.status != FLITSIM_OK) {
        suite->status = flitsim_fail_memory(&suite->error);
        suite->is_over = true;
    }
}

static enum flitsim_status refuse_polled(struct device_list list, flitsim_error **err)
{
    for (size_t i = 0; i < list.count; i++)
        if (list.devices[i]->hooks.wake == NULL)
            return MISUSE(err,
                          "'%s' has no wake hook, so nothing would run it before FLITSIM_END; give "
                          "the span of one tick, and poll it between the calls",
                          list.devices[i]->name);
    return FLITSIM_OK;
}

enum flitsim_status flitsim_suite_run(flitsim_suite *suite, uint64_t span_ps, bool *is_over,
                                      flitsim_error **err)
{
    if (is_over == NULL)
        return flitsim_refuse_null(__func__, err);
    *is_over = suite == NULL || suite->is_over;
    TRY(check_turn(suite, __func__, err));
    if (suite->is_over || span_ps == 0)
        return FLITSIM_OK;
    if (span_ps == FLITSIM_END)
        TRY(refuse_polled(suite->options.devices, err));
    suite->span_ps = span_ps;
    go_on_testing(suite);
    *is_over = suite->is_over;
    return check_turn(suite, __func__, err);
}

enum flitsim_status flitsim_suite_result(flitsim_suite *suite, bool *passed, const char **text,
                                         const char **json, flitsim_error **err)
{
    TRY(check_turn(suite, __func__, err));
    if (!suite->is_over)
        return MISUSE(err, "the tests are not over; call flitsim_suite_run() until they are");
    if (suite->text.length == 0)
        flitsim_comply_text(&suite->text, suite->result);
    if (passed != NULL)
        *passed = flitsim_json_number_at(suite->result, "failed") == 0;
    if (text != NULL)
        *text = flitsim_text_string(&suite->text);
    if (json != NULL)
        *json = json_object_to_json_string_ext(suite->result, JSON_C_TO_STRING_NOSLASHESCAPE);
    return suite->text.failed || (json != NULL && *json == NULL) ? flitsim_fail_memory(err)
                                                                 : FLITSIM_OK;
}

/* The task has to end, since it owns a system. */
void flitsim_suite_free(flitsim_suite *suite)
{
    if (suite == NULL || suite->is_in_hook)
        return;
    suite->is_abandoned = true;
    if (suite->task != NULL)
        go_on_testing(suite);
    json_object_put(suite->result);
    flitsim_text_free(&suite->text);
    flitsim_error_free(suite->error);
    flitsim_sim_release(&suite->home);
    flitsim_scenario_free(suite->scenario);
    free(suite);
}
