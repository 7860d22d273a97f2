/* Reading scripts, and the keys of the sharing patterns. */
#include "scenario/loading.h"

#include "base/text.h"

/* Lines 1 to 3. */
#define PARTS                                                         \
    "components: {cpu: {kind: host, cores: 3}, gpu: {kind: type2}}\n" \
    "links: {slot: {ends: [cpu, gpu]}}\n"                             \
    "buffers: {data: {in: cpu, size: 256B}, far: {in: gpu, size: 8KiB}}\n"

/* The workloads, the keys and the steps each start line 5. */
#define WORKLOADS(entries) PARTS "workloads: {\n" entries "}"
#define KEYS_OF(keys) PARTS "workloads: {w: {agent: gpu,\n" keys "}}"
#define SCRIPT(steps) PARTS "workloads: {w: {agent: gpu, script: [\n" steps "]}}"

#define STEPS(lines) (LOAD(SCRIPT(lines))->workloads[0].script.steps)

TEST(reads_each_part_of_a_step)
{
    const struct script_step *steps = STEPS("CAS far+0x48 0x0102 3 expect 7 size 2,\n"
                                            "wait data 1e3 via rdcurr, record data+40 5,"
                                            "flip far+4KiB device, delay 50ns, evict data+70");

    assert_int_equal(steps[0].operation, OP_ATOMIC);
    assert_int_equal(steps[0].data.kind, ATOMIC_COMPARE_SWAP);
    assert_int_equal(steps[0].buffer, 1);
    assert_int_equal(steps[0].address, 64);
    assert_int_equal(flitsim_script_mask(&steps[0]), 0x300);
    assert_memory_equal(steps[0].data.compare, "\2\1", 2);
    assert_memory_equal(steps[0].data.operand, "\3\0", 2);
    assert_memory_equal(steps[0].expected, "\7\0", 2);

    assert_int_equal(steps[1].verb, VERB_WAIT);
    assert_int_equal(steps[1].operation, OP_LOAD_UNCACHED);
    assert_int_equal(flitsim_load_le64(steps[1].expected), 1000);
    assert_int_equal(flitsim_script_mask(&steps[1]), 0xFF);
    assert_int_equal(steps[1].at.line, 6);

    assert_int_equal(flitsim_script_mask(&steps[2]), 0xFFFFFF0000000000);
    assert_false(steps[2].has_expected);
    assert_int_equal(steps[3].operation, OP_SET_DEVICE_BIAS);
    assert_int_equal(steps[3].address, 4096);
    assert_int_equal(steps[4].amount, 50 * NS);
    assert_int_equal(steps[5].address, 64);
    assert_int_equal(flitsim_script_mask(&steps[5]), WHOLE_LINE);
}

TEST(reads_values_of_any_size)
{
    const struct script_step *steps = STEPS(
        "store data 18446744073709551616 size 9, store data -128 size 1,"
        "store data -2 size 64, store data 0xAB_cd00000000000000000001 size 12B, store data -0");

    assert_memory_equal(steps[0].data.operand, "\0\0\0\0\0\0\0\0\1", 9);
    assert_int_equal(steps[1].data.operand[0], 0x80);
    assert_int_equal(steps[2].data.operand[0], 0xFE);
    assert_int_equal(steps[2].data.operand[63], 0xFF);
    assert_memory_equal(steps[3].data.operand, "\1\0\0\0\0\0\0\0\0\0\xCD\xAB", 12);
    assert_int_equal(flitsim_load_le64(steps[4].data.operand), 0);
}

TEST(a_cursor_follows_nested_loops)
{
    const struct script *script =
        &LOAD(SCRIPT("delay 1ps, repeat 2: [delay 2ps, repeat 3: delay 3ps], delay 4ps"))
             ->workloads[0]
             .script;
    struct script_cursor cursor = { 0 };

    for (const char *amount = "1233323334"; *amount != '\0'; amount++)
        assert_int_equal(flitsim_script_next(script, &cursor)->amount, *amount - '0');
    assert_null(flitsim_script_next(script, &cursor));
}

TEST(states_which_steps_keep_their_order)
{
    enum {
        STORE,
        SAME_LINE,
        OTHER_STORE,
        OTHER_LOAD,
        WAIT,
        FENCE
    };
    const struct script_step *steps =
        STEPS("store data 1, load data+8, store far 1, load data+64, wait far+64 1, fence");

    assert_true(flitsim_script_keeps_order(&steps[STORE], &steps[SAME_LINE], false));
    assert_false(flitsim_script_keeps_order(&steps[STORE], &steps[OTHER_STORE], false));
    assert_true(flitsim_script_keeps_order(&steps[STORE], &steps[OTHER_STORE], true));
    assert_false(flitsim_script_keeps_order(&steps[STORE], &steps[OTHER_LOAD], true));
    assert_false(flitsim_script_keeps_order(&steps[STORE], &steps[WAIT], false));
    assert_true(flitsim_script_keeps_order(&steps[WAIT], &steps[STORE], false));
    assert_true(flitsim_script_keeps_order(&steps[STORE], &steps[FENCE], false));
}

TEST(a_script_has_defaults_of_its_own)
{
    const struct scenario *scenario = LOAD(SCRIPT("fence, load far, load data"));

    assert_ptr_equal(scenario->workloads->target.buffer, &scenario->buffers[1]);
    assert_int_equal(scenario->workloads->schedule.outstanding, 1);
    assert_int_equal(scenario->workloads->schedule.requests, UNLIMITED);

    scenario = LOAD(KEYS_OF("target: cpu, cached: false, script: store 4096 1"));
    assert_int_equal(scenario->workloads->pattern.footprint_bytes, 8 * KIB);
    assert_int_equal(scenario->workloads->script.steps->buffer, OWN_TARGET);
    assert_int_equal(scenario->workloads->script.steps->operation, OP_STORE_UNCACHED);

    assert_int_equal(LOAD(KEYS_OF("target: far, script: load +8"))->workloads->script.steps->buffer,
                     1);
}

TEST(the_command_line_replaces_a_script_or_a_pattern)
{
    assert_int_equal(LOAD(KEYS_OF("target: cpu, script: load 0"), { "workloads.w.pattern=zipf" })
                         ->workloads->script.step_count,
                     0);
    assert_int_equal(LOAD(KEYS_OF("target: cpu, pattern: stride, stride: 1KiB, requests: 9"),
                          { "workloads.w.script=[load 0]" })
                         ->workloads->script.step_count,
                     1);
}

TEST(refuses_wrong_scripts)
{
    static const struct refusal refusals[] = {
        { SCRIPT("fence, laod data"), "5:8", "did you mean 'load'?" },
        { SCRIPT("load dat"), "5:1", "did you mean 'data'?" },
        { SCRIPT("load cpu"), "5:1", "no buffer is named 'cpu'" },
        { SCRIPT("load data expcet 1"), "5:1", "did you mean 'expect'?" },
        { SCRIPT("load data via RdShard"), "5:1", "did you mean 'RdShared'?" },
        { SCRIPT("load data size 1 size 2"), "5:1", "twice" },
        { SCRIPT("store data"), "5:1", "write store ADDRESS VALUE [size BYTES] [via REQUEST]" },
        { SCRIPT("fence a b"), "5:1", "write fence" },
        { SCRIPT("a b c d e f g h i j k l m"), "5:1", "too long" },
        { SCRIPT("''"), "5:1", "empty" },
        { SCRIPT("store data x"), "5:1", "no value" },
        { SCRIPT("store data 256 size 1"), "5:1", "does not fit in 1 byte" },
        { SCRIPT("store data 1e3 size 1"), "5:1", "does not fit" },
        { SCRIPT("store data -129 size 1"), "5:1", "does not fit" },
        { SCRIPT("load data size 65"), "5:1", "at most 64" },
        { SCRIPT("load data+57"), "5:1", "cross into the next line" },
        { SCRIPT("load data+256"), "5:1", "outside 'data'" },
        { SCRIPT("load data+"), "5:1", "has no value" },
        { SCRIPT("load 8"), "5:1", "add a 'target'" },
        { SCRIPT("delay 50"), "5:1", "no unit" },
        { SCRIPT("flip data device"), "5:1", "cannot flip" },
        { SCRIPT("flip far devcie"), "5:1", "did you mean 'device'?" },
        { SCRIPT("repeat 2"), "5:1", "put a colon" },
        { SCRIPT("repeat 0: [load data]"), "5:1", "at least 1" },
        { SCRIPT("repeat 1e18: [fence]"), "5:1", "no step that takes time" },
        { SCRIPT("repeat 2: {a: b}"), "5:11", "start each with a dash" },
        { SCRIPT("fence: [load data]"), "5:1", "only 'repeat'" },
        { SCRIPT("[load data]"), "5:1", "no step" },
        { SCRIPT("repeat 1: [repeat 1: [repeat 1: [repeat 1: [repeat 1: [repeat 1: [repeat 1: "
                 "[repeat 1: [\nrepeat 1: [load data]]]]]]]]]"),
          "6:1", "over 8 deep" },
        { KEYS_OF("script: []"), "5:9", "no steps" },
        { KEYS_OF("requests: 1, script: fence"), "5:1", "does not go with 'script'" },
        { KEYS_OF("target: {cpu: 1%, gpu: rest}, script: fence"), "5:9", "one target" },
        { KEYS_OF("baseline: cpu, script: load data"), "5:11", "own addresses" },
        { KEYS_OF("script: load 16GiB, target: gpu"), "5:9", "the script's addresses take" },
        { KEYS_OF("script: flip 0 host, target: gpu, baseline: cpu"), "5:9", "cannot flip" },
        { SCRIPT("load data"), "4:13", "lacks 'target'", { "workloads.w.pattern=random" } },
    };

    check_refusals(refusals, COUNT_OF(refusals));
}

TEST(limits_the_length_of_a_script)
{
    struct text text = { 0 };

    flitsim_text_printf(&text, PARTS "workloads: {w: {agent: gpu,\nscript: [");
    for (size_t i = 0; i <= MOST_SCRIPT_STEPS; i++)
        flitsim_text_printf(&text, "fence,");
    flitsim_text_printf(&text, "]}}");
    check_refusals(&(struct refusal){ flitsim_text_string(&text), "5:9", "over 65536 steps" }, 1);
    flitsim_text_free(&text);
}

TEST(sharers_learn_of_each_other)
{
    const struct workload_spec *workloads =
        LOAD(WORKLOADS("c: {agent: cpu.core*, target: far, pattern: consumer},"
                       "p: {agent: gpu, target: far, pattern: producer, rounds: 7},"
                       "f: {agent: cpu.core*, target: data, pattern: false-sharing}"))
            ->workloads;

    assert_int_equal(workloads[2].pattern.rounds, 7);
    assert_int_equal(workloads[3].pattern.peers, 3);
    assert_int_equal(workloads[4].pattern.peers, 3);
    assert_int_equal(workloads[6].pattern.rank, 2);
    assert_true(workloads[6].pattern.read_share == 0.5);
}

TEST(refuses_wrong_sharing)
{
    static const struct refusal refusals[] = {
        { KEYS_OF("target: cpu, pattern: stress"), "5:9", "add an entry to 'buffers'" },
        { KEYS_OF("rounds: 2, target: data, pattern: counter"), "5:1", "'pattern: counter'" },
        { KEYS_OF("requests: 2, target: data, pattern: producer"), "5:1", "'pattern: producer'" },
        { KEYS_OF("target: data, pattern: producer"), "4:13", "'pattern: consumer'" },
        { KEYS_OF("target: data, pattern: consumer"), "4:13", "'pattern: producer'" },
        { KEYS_OF("target: data, pattern: offload"), "5:9", "use a type2 agent" },
        { KEYS_OF("target: data, pattern: offload-host"), "5:9", "leaves no data" },
        { WORKLOADS("p: {agent: cpu.core*, target: data, pattern: producer}"), "5:1", "already" },
        { WORKLOADS("f: {agent: cpu.core*, target: data, pattern: false-sharing}"),
          "5:1",
          "no byte left",
          { "components.cpu.cores=65" } },
    };

    check_refusals(refusals, COUNT_OF(refusals));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_each_part_of_a_step),
        cmocka_unit_test(reads_values_of_any_size),
        cmocka_unit_test(a_cursor_follows_nested_loops),
        cmocka_unit_test(states_which_steps_keep_their_order),
        cmocka_unit_test(a_script_has_defaults_of_its_own),
        cmocka_unit_test(the_command_line_replaces_a_script_or_a_pattern),
        cmocka_unit_test(refuses_wrong_scripts),
        cmocka_unit_test(limits_the_length_of_a_script),
        cmocka_unit_test(sharers_learn_of_each_other),
        cmocka_unit_test(refuses_wrong_sharing),
    };

    return cmocka_run_group_tests(tests, NULL, unload);
}
