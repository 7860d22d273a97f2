/* The protocol under exhaustive search. */
#include "base/random.h"
#include "cxl/coherence/table_text.h"
#include "support/test.h"
#include "verify/line_model.h"
#include "verify/search.h"

#define FEW_REQUESTS ((unsigned)SET(RD_SHARED, RD_OWN, RD_OWN_NO_DATA, DIRTY_EVICT))

struct trial {
    struct line_model line;
    struct arena arena;
    struct search_result result;
};

static struct line_options system_of(unsigned devices, unsigned cores, unsigned requests)
{
    return (struct line_options){ .devices = devices,
                                  .cores = cores,
                                  .snoop_filter = true,
                                  .memory_errors = true,
                                  .requests = requests };
}

/* The caller frees the arena. */
static void explore(struct trial *trial, struct line_options options)
{
    struct search_options search = { .jobs = 1, .memory_bytes = 256 * MIB };

    trial->arena = (struct arena){ 0 };
    flitsim_line_model_init(&trial->line, &options);
    assert_int_equal(
        flitsim_search(&trial->line.model, &search, &trial->arena, &trial->result, NULL),
        FLITSIM_OK);
}

/* Tells of the counterexample, a step to a line, and then of what is wrong. */
static void narrate(const struct trial *trial, struct text *story)
{
    const struct counterexample *example = &trial->result.counterexample;
    const struct model *model = &trial->line.model;
    struct sequence diagram = { 0 };
    struct text detail = { 0 };

    model->add_columns(model, &diagram);
    for (size_t i = 0; i < example->length; i++) {
        model->describe_step(model, &example->states[i * model->state_words], example->labels[i],
                             &(struct narration){ &diagram, story, &detail });
        flitsim_text_printf(story, "\n");
    }
    if (example->stuck)
        model->describe_waiting(model, &example->states[example->length * model->state_words],
                                &detail);
    flitsim_text_printf(story, "%s", flitsim_text_string(&detail));
    flitsim_text_free(&detail);
    flitsim_sequence_free(&diagram);
}

static void prove(struct line_options options, uint64_t fired[LINE_ROW_COUNT])
{
    struct trial trial;
    struct text story = { 0 };

    explore(&trial, options);
    if (trial.result.end == SEARCH_VIOLATION)
        narrate(&trial, &story);
    if (trial.result.end != SEARCH_PROVED)
        fail_msg("no proof:\n%s", flitsim_text_string(&story));
    for (size_t row = 0; row < LINE_ROW_COUNT; row++)
        fired[row] += trial.result.fired[row];
    flitsim_arena_free(&trial.arena);
}

static size_t count_unfired(enum line_table table, const struct protocol *protocol,
                            const uint64_t *fired)
{
    size_t count = 0;

    for (size_t row = 0; row < protocol->row_count; row++) {
        struct text name = { 0 };

        if (fired[flitsim_line_counter(table, row)] != 0)
            continue;
        flitsim_describe_row(protocol, &protocol->rows[row], &name);
        print_error("never fired: %s\n", flitsim_text_string(&name));
        flitsim_text_free(&name);
        count++;
    }
    return count;
}

TEST(two_agents_are_coherent_and_fire_every_row)
{
    uint64_t fired[LINE_ROW_COUNT] = { 0 };

    for (unsigned variant = 0; variant < 4; variant++) {
        struct line_options options = system_of(2, 0, ALL_REQUESTS);

        options.type2 = variant & 1;
        options.snoop_filter = variant & 2;
        prove(options, fired);
    }
    assert_int_equal(count_unfired(DEVICE_TABLE, &flitsim_cache_protocol, fired) +
                         count_unfired(DCOH_TABLE, &flitsim_dcoh_protocol, fired) +
                         count_unfired(HOME_TABLE, &flitsim_home_protocol, fired),
                     0);
}

TEST(three_devices_are_coherent)
{
    uint64_t fired[LINE_ROW_COUNT] = { 0 };
    struct line_options options = system_of(3, 0, (unsigned)SET(RD_SHARED, RD_OWN, DIRTY_EVICT));

    prove(options, fired);
    options.type2 = true;
    prove(options, fired);
}

static const struct {
    const char *flaw;
    const char *invariant;
    const char *detail;
} verdicts[] = {
    { "snoop-passes-go", "single-writer", "in E while dev0 holds it in S" },
    { "drop-dirty-evict", "data-value", "loads 0, but the latest value is 1" },
    { "no-bogus", "data-value", "but the latest value is" },
    { "keep-invalidated", "single-writer", "holds it in S" },
    { "silent-upgrade", "single-writer", " in M" },
    { "snoop-drops-dirty", "data-value", "but the latest value is" },
    { "stale-upgrade", "data-value", "stores into a copy that holds 0" },
    { "ignore-snoop", "deadlock", "owes an answer to a snoop" },
    { "wrong-answer", "unexpected-message", "home has no row for RspSHitSE" },
    { "grant-without-snoop", "single-writer", "holds the line in M" },
    { "forget-sharer", "single-writer", "holds it in S" },
    { "no-back-invalidate", "single-writer", "holds the line in" },
    { "lose-snooped-data", "data-value", "but the latest value is" },
    { "request-passes-forward", "single-writer", "holds the line in" },
    { "ignore-host-view", "single-writer", "dev0 holds the line in M" },
    { "serve-stale-memory", "data-value", "but the latest value is" },
};

TEST(every_flaw_is_caught_for_its_own_reason)
{
    assert_null(flitsim_coherence_flaw(COUNT_OF(verdicts)));
    for (size_t i = 0; i < COUNT_OF(verdicts); i++) {
        struct line_options options = system_of(2, 0, FEW_REQUESTS);
        const struct coherence_flaw *flaw = flitsim_coherence_flaw(i);
        struct text story = { 0 };
        struct trial trial;

        assert_string_equal(flaw->flaw.name, verdicts[i].flaw);
        options.flaws[options.flaw_count++] = flaw;
        options.type2 = flaw->protocol == &flitsim_dcoh_protocol;
        explore(&trial, options);
        assert_int_equal(trial.result.end, SEARCH_VIOLATION);
        assert_string_equal(trial.result.counterexample.invariant, verdicts[i].invariant);
        narrate(&trial, &story);
        assert_contains(flitsim_text_string(&story), verdicts[i].detail);
        flitsim_text_free(&story);
        flitsim_arena_free(&trial.arena);
    }
}

/* Figure 4 of "CXL: Coherency, Memory, and I/O Semantics on PCIe Infrastructure". */
TEST(a_snoop_that_passes_go_leaves_one_device_in_e_and_the_other_in_s)
{
    struct line_options options = system_of(2, 1, ALL_REQUESTS);
    struct text story = { 0 };
    struct trial trial;

    options.flaws[options.flaw_count++] = flitsim_coherence_flaw(0);
    explore(&trial, options);
    narrate(&trial, &story);
    assert_contains(flitsim_text_string(&story),
                    "dev0 takes SnpInv from home, sending RspIHitI to home\n"
                    "dev0 takes GO-S from home and goes from IS_GD to IS_D\n");
    assert_contains(flitsim_text_string(&story),
                    "dev1 holds the line in E while dev0 holds it in S");
    assert_null(strstr(flitsim_text_string(&story), "core0"));
    flitsim_text_free(&story);
    flitsim_arena_free(&trial.arena);
}

#define WALK_WORDS 3U /* for five agents */

struct walker {
    uint64_t state[WALK_WORDS];
    uint64_t next[MOST_SUCCESSORS][WALK_WORDS];
    struct successors steps;
};

static void look_ahead(const struct model *model, struct walker *walker)
{
    walker->steps.count = 0;
    walker->steps.state_words = WALK_WORDS;
    walker->steps.states = (uint64_t *)walker->next;
    walker->steps.fired = NULL;
    model->expand(model, walker->state, &walker->steps);
}

static void take_step(struct walker *walker, struct line_move move)
{
    size_t i = 0;

    while (i < walker->steps.count && walker->steps.steps[i].label != flitsim_line_label(move))
        i++;
    assert_true(i < walker->steps.count);
    memcpy(walker->state, walker->next[i], sizeof(walker->state));
}

TEST(a_run_and_its_mirror_have_the_same_canonical_states)
{
    static const uint8_t mirror_of[] = { 1, 2, 0, 4, 3 };
    struct line_options options = system_of(3, 2, ALL_REQUESTS);
    struct random random = flitsim_random_stream(1, "mirror", "walk");
    struct walker walkers[2];
    struct line_model line;
    const struct model *model = &line.model;

    flitsim_line_model_init(&line, &options);
    assert_int_equal(model->state_words, WALK_WORDS);
    model->initial(model, walkers[0].state);
    model->initial(model, walkers[1].state);
    for (unsigned step = 0; step < 20000; step++) {
        uint64_t canonical[2][WALK_WORDS];

        for (size_t i = 0; i < 2; i++) {
            memcpy(canonical[i], walkers[i].state, sizeof(canonical[i]));
            model->canonicalize(model, canonical[i]);
            look_ahead(model, &walkers[i]);
        }
        assert_memory_equal(canonical[0], canonical[1], sizeof(canonical[0]));

        size_t chosen = flitsim_random_below(&random, walkers[0].steps.count);
        struct line_move move = flitsim_line_move_of(walkers[0].steps.steps[chosen].label);

        take_step(&walkers[0], move);
        if (move.agent != NO_AGENT)
            move.agent = mirror_of[move.agent];
        take_step(&walkers[1], move);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_agents_are_coherent_and_fire_every_row),
        cmocka_unit_test(three_devices_are_coherent),
        cmocka_unit_test(every_flaw_is_caught_for_its_own_reason),
        cmocka_unit_test(a_snoop_that_passes_go_leaves_one_device_in_e_and_the_other_in_s),
        cmocka_unit_test(a_run_and_its_mirror_have_the_same_canonical_states),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
