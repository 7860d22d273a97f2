/* The result of a compliance run, for a terminal. */
#include <string.h>

#include "comply/comply.h"
#include "report/table.h"

#define AT flitsim_json_at
#define WORDS flitsim_json_text_at
#define NUMBER flitsim_json_number_at

/* Where one fault fails many, the first tell enough. */
#define MOST_SHOWN_FAILURES 5U

static void add_row(struct text *rows, const struct json_object *test)
{
    const struct json_object *failure = AT(test, "failure");

    flitsim_text_printf(rows, "%s\t%s\t%s\n", WORDS(test, "id"),
                        failure != NULL ? "FAIL" : WORDS(test, "result"),
                        failure != NULL ? WORDS(failure, "device") : WORDS(test, "detail"));
}

static void add_failure(struct text *out, const struct json_object *test)
{
    const struct json_object *failure = AT(test, "failure");
    const struct json_object *traffic = AT(failure, "traffic");

    flitsim_text_printf(out, "%s FAILED on %s.\n", WORDS(test, "id"), WORDS(failure, "device"));
    flitsim_say(out, "Expected: %s.", WORDS(failure, "expected"));
    flitsim_say(out, "Seen: %s.", WORDS(failure, "seen"));
    if (json_object_array_length(traffic) > 0)
        flitsim_text_printf(out, "On its link:\n");
    for (size_t i = 0; i < json_object_array_length(traffic); i++)
        flitsim_text_printf(out, "%s\n",
                            json_object_get_string(json_object_array_get_idx(traffic, i)));
    flitsim_text_printf(out, "To repeat it: %s\n\n", WORDS(failure, "command"));
}

void flitsim_comply_text(struct text *out, const struct json_object *result)
{
    const struct json_object *tests = AT(result, "tests");
    struct text rows = { 0 };
    size_t failures = 0;

    flitsim_text_printf(&rows, "TEST\tRESULT\tON\n");
    for (size_t i = 0; i < json_object_array_length(tests); i++)
        add_row(&rows, json_object_array_get_idx(tests, i));
    flitsim_table(out, &rows, "lll");
    flitsim_text_printf(out, "\n");
    for (size_t i = 0; i < json_object_array_length(tests); i++)
        if (AT(json_object_array_get_idx(tests, i), "failure") != NULL &&
            failures++ < MOST_SHOWN_FAILURES)
            add_failure(out, json_object_array_get_idx(tests, i));
    if (failures > MOST_SHOWN_FAILURES)
        flitsim_text_printf(out, "--test or --json gives the other failures in full.\n");
    flitsim_text_printf(out, "%.0f passed, %.0f failed, %.0f skipped", NUMBER(result, "passed"),
                        NUMBER(result, "failed"), NUMBER(result, "skipped"));
    if (AT(result, "seed") != NULL)
        flitsim_text_printf(out, "; %s from seed %s",
                            flitsim_counted(NUMBER(result, "iterations"), "iteration").text,
                            WORDS(result, "seed"));
    flitsim_text_printf(out, "%s.\n",
                        NUMBER(result, "partial") != 0 ? ", and then interrupted" : "");
}
