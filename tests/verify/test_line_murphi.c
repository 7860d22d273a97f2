/* rumur, a model checker that shares no code with ours, on the exported model. */
#include <stdio.h>
#include <stdlib.h>

#include "support/test.h"
#include "verify/line_model.h"
#include "verify/search.h"

#define FEW_REQUESTS ((unsigned)SET(RD_SHARED, RD_OWN, RD_OWN_NO_DATA, DIRTY_EVICT))

/* The command's output. */
static void run(const char *command, struct text *out)
{
    FILE *pipe = popen(command, "r"); /* NOLINT(cert-env33-c): the commands are our own */
    char buffer[4096];
    size_t length = 0;

    assert_non_null(pipe);
    while ((length = fread(buffer, 1, sizeof(buffer), pipe)) != 0)
        flitsim_text_append(out, buffer, length);
    pclose(pipe);
}

static void need_rumur(void)
{
    struct text path = { 0 };

    run("command -v rumur", &path);

    bool found = path.length != 0;

    flitsim_text_free(&path);
    if (!found) {
        print_message("rumur is not installed\n");
        skip();
    }
}

/* These models are checked sooner than an optimised verifier is compiled. */
static void check_with_rumur(const struct text *model, struct text *verdict)
{
    char folder[] = "/tmp/flitsim-murphi-XXXXXX";
    struct text text = { 0 };

    assert_non_null(mkdtemp(folder));
    flitsim_text_printf(&text, "%s/model.m", folder);

    FILE *file = fopen(flitsim_text_string(&text), "w");

    assert_non_null(file);
    fputs(flitsim_text_string(model), file);
    assert_int_equal(fclose(file), 0);
    flitsim_text_cut(&text, 0);
    flitsim_text_printf(&text,
                        "cd %s && rumur --threads 1 --counterexample-trace off --pack-state off "
                        "--output model.c model.m && cc -std=c11 -w -O0 -DNDEBUG model.c -lpthread "
                        "&& ./a.out | grep -v 'states explored'; rm -r %s",
                        folder, folder);
    run(flitsim_text_string(&text), verdict);
    flitsim_text_free(&text);
}

/* Both checkers must find the same: no error and as many states, or the same kind of error. */
static void compare(struct line_options options)
{
    struct search_options search = { .jobs = 1, .memory_bytes = 256 * MIB, .no_symmetry = true };
    struct search_result result;
    struct arena arena = { 0 };
    struct line_model line;
    struct text text = { 0 };
    struct text verdict = { 0 };

    flitsim_line_model_init(&line, &options);
    assert_int_equal(flitsim_search(&line.model, &search, &arena, &result, NULL), FLITSIM_OK);
    assert_int_equal(result.end, options.flaw_count == 0 ? SEARCH_PROVED : SEARCH_VIOLATION);
    flitsim_line_model_murphi(&line, &text);
    check_with_rumur(&text, &verdict);

    flitsim_text_cut(&text, 0);
    if (result.end == SEARCH_PROVED)
        flitsim_text_printf(&text, "No error found.\n\nState Space Explored:\n\n\t%llu states,",
                            (unsigned long long)result.states);
    else
        flitsim_text_printf(&text, "%s", result.counterexample.invariant);
    assert_contains(flitsim_text_string(&verdict), flitsim_text_string(&text));
    flitsim_text_free(&text);
    flitsim_text_free(&verdict);
    flitsim_arena_free(&arena);
}

TEST(rumur_counts_the_same_states_for_a_device_and_a_core)
{
    need_rumur();
    compare((struct line_options){ .devices = 1,
                                   .cores = 1,
                                   .snoop_filter = true,
                                   .memory_errors = true,
                                   .requests = ALL_REQUESTS });
}

TEST(rumur_counts_the_same_states_for_type2_without_a_snoop_filter)
{
    need_rumur();
    compare((struct line_options){
        .devices = 1, .cores = 1, .type2 = true, .memory_errors = true, .requests = ALL_REQUESTS });
}

TEST(rumur_gives_the_same_verdict_on_every_flaw)
{
    const struct coherence_flaw *flaw = NULL;

    need_rumur();
    for (size_t i = 0; (flaw = flitsim_coherence_flaw(i)) != NULL; i++)
        compare((struct line_options){ .devices = 2,
                                       .type2 = flaw->protocol == &flitsim_dcoh_protocol,
                                       .snoop_filter = true,
                                       .requests = FEW_REQUESTS,
                                       .flaw_count = 1,
                                       .flaws = { flaw } });
}

/* The Type 2 device can still flip its bias, so this is no deadlock. */
TEST(rumur_finds_the_request_that_cannot_finish)
{
    const struct coherence_flaw *flaw = NULL;

    need_rumur();
    for (size_t i = 0; (flaw = flitsim_coherence_flaw(i)) != NULL; i++)
        if (strcmp(flaw->flaw.name, "ignore-snoop") == 0)
            break;
    assert_non_null(flaw);
    compare((struct line_options){ .devices = 2,
                                   .type2 = true,
                                   .snoop_filter = true,
                                   .requests = (unsigned)SET(RD_SHARED, RD_OWN_NO_DATA),
                                   .flaw_count = 1,
                                   .flaws = { flaw } });
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rumur_counts_the_same_states_for_a_device_and_a_core),
        cmocka_unit_test(rumur_counts_the_same_states_for_type2_without_a_snoop_filter),
        cmocka_unit_test(rumur_gives_the_same_verdict_on_every_flaw),
        cmocka_unit_test(rumur_finds_the_request_that_cannot_finish),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
