/* flitsim flaws: lists the deliberate bugs. */
#include "cxl/flaws/flaws.h"

#include <stdio.h>
#include <string.h>

#include "cli/cli.h"

static bool add_flaw(struct json_object *list, const struct flaw *flaw)
{
    struct json_object *entry = json_object_new_object();

    if (cli_json_add(entry, "name", json_object_new_string(flaw->name)) &&
        cli_json_add(entry, "description", json_object_new_string(flaw->description)) &&
        json_object_array_add(list, entry) == 0)
        return true;
    json_object_put(entry);
    return false;
}

/* NULL when memory has run out. */
static struct json_object *flaws_as_json(void)
{
    struct json_object *result = json_object_new_object();
    struct json_object *list = json_object_new_array();
    bool whole = cli_json_add(result, "flaws", list);

    for (size_t i = 0; whole && flitsim_flaw(i) != NULL; i++)
        whole = add_flaw(list, flitsim_flaw(i));
    if (whole)
        return result;
    json_object_put(result);
    return NULL;
}

static const char *kinds_of(const struct flaw *flaw)
{
    if (flaw->in_host && flaw->in_type3)
        return "host, type3";
    return flaw->in_host ? "host" : "type3";
}

static void print_flaws(void)
{
    static const char row[] = "%-*s  %-11s  %s\n";
    size_t width = strlen("flaw");

    for (size_t i = 0; flitsim_flaw(i) != NULL; i++)
        width = max_u64(width, strlen(flitsim_flaw(i)->name));
    printf(row, (int)width, "flaw", "in", "what it does");
    for (size_t i = 0; flitsim_flaw(i) != NULL; i++) {
        const struct flaw *flaw = flitsim_flaw(i);

        printf(row, (int)width, flaw->name, kinds_of(flaw), flaw->description);
    }
}

static enum exit_status run_flaws(const struct arguments *arguments)
{
    struct json_object *result = flaws_as_json();
    flitsim_error *error = NULL;
    enum flitsim_status status = cli_write_json(arguments, result, &error);

    json_object_put(result);
    if (status != FLITSIM_OK)
        return cli_report_error(status, error);
    if (!cli_json_only(arguments))
        print_flaws();
    return EXIT_WELL;
}

const struct command cli_flaws_command = {
    .name = "flaws",
    .operands = "",
    .options = TAKES(OPTION_JSON),
    .summary = "list the deliberate bugs",
    .details = "A flaw makes a part misbehave, so that a check can be seen to fail. Switch one on\n"
               "with the part's 'flaws' key: --set 'components.mem0.flaws=[corrupt-data]'",
    .run = run_flaws,
};
