/* Whichever allocation fails, a recording and a timeline end in an error or come out whole, and
 * leak nothing. */
#include <stdlib.h>

#include "observe/recording.h"
#include "observe/timeline.h"
#include "study/run.h"
#include "support/failing_alloc.h"
#include "support/test.h"

static const char scenario[] = "components:\n"
                               "  cpu: {kind: host}\n"
                               "  nic: {kind: type1}\n"
                               "  req: {kind: genz-requester}\n"
                               "  far: {kind: genz-memory, media: ideal, queue_depth: 1}\n"
                               "links:\n"
                               "  slot: {ends: [cpu, nic]}\n"
                               "  wire: {ends: [req, far]}\n"
                               "workloads:\n"
                               "  cache: {agent: nic, target: cpu, requests: 1}\n"
                               "  genz: {agent: req, target: far, requests: 2}\n"
                               "events:\n"
                               "  blip: {at: 10ns, do: retrain, link: slot}\n";

static bool discard(struct sink *sink, const uint8_t *bytes, size_t size_bytes)
{
    (void)sink;
    (void)bytes;
    (void)size_bytes;
    return true;
}

static enum flitsim_status watch(struct recording *recording, struct timeline *timeline,
                                 struct run **run, struct json_object **json)
{
    struct scenario_source source = { .text = scenario };
    struct run_options options = { .watchers = flitsim_recording_watcher(recording) };

    options.watchers->next = flitsim_timeline_watcher(timeline);
    TRY(flitsim_run_open(&source, &options, run, NULL));
    while (flitsim_run_has_work(*run, NEVER))
        TRY(flitsim_run_step(*run, NEVER, NULL));
    TRY(flitsim_run_finish(*run, NULL));
    *json = flitsim_recording_json(recording, &source);
    return *json != NULL ? FLITSIM_OK : FLITSIM_ERR_MEMORY;
}

static enum flitsim_status attempt(struct sink *sink, struct json_object **json)
{
    struct recording *recording = flitsim_recording_new();
    struct timeline *timeline = flitsim_timeline_new(sink, &EVERYTHING, TIMELINE_BYTES);
    struct run *run = NULL;
    enum flitsim_status status = recording != NULL && timeline != NULL
                                     ? watch(recording, timeline, &run, json)
                                     : FLITSIM_ERR_MEMORY;

    flitsim_run_free(run);
    flitsim_timeline_free(timeline);
    flitsim_recording_free(recording);
    return status;
}

TEST(each_allocation_may_fail)
{
    static struct sink sink = { .drain = discard };
    bool reached = true;
    unsigned nth = 0;
    unsigned failures = 0;
    struct json_object *whole = NULL;

    assert_int_equal(attempt(&sink, &whole), FLITSIM_OK);
    while (reached) {
        struct json_object *json = NULL;

        countdown = ++nth;

        enum flitsim_status status = attempt(&sink, &json);

        reached = countdown == 0;
        countdown = 0;
        if (status == FLITSIM_OK) /* a packer can do without its memo */
            assert_true(json_object_equal(json, whole));
        else
            assert_int_equal(status, FLITSIM_ERR_MEMORY);
        failures += status != FLITSIM_OK;
        json_object_put(json);
    }
    assert_true(failures > 20);
    json_object_put(whole);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(each_allocation_may_fail) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
