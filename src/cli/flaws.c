/* flitsim flaws: lists the deliberate bugs. */
#include "scenario/flaws.h"

#include <stdio.h>
#include <string.h>

#include "cli/cli.h"

/* NULL when memory has run out. */
static struct json_object *flaws_as_json(void)
{
    bool failed = false;
    struct json_node root = flitsim_json_root(&failed);
    struct json_node list = flitsim_json_array(root, "flaws");

    for (size_t i = 0; flitsim_flaw(i) != NULL; i++) {
        struct json_node entry = flitsim_json_object(list, NULL);

        flitsim_json_string(entry, "name", flitsim_flaw(i)->name);
        flitsim_json_string(entry, "description", flitsim_flaw(i)->description);
    }
    return flitsim_json_finish(root);
}

static const char *kinds_of(const struct flaw *flaw)
{
    static const char *const names[2 * IN_PCIE] = {
        [IN_HOST] = "host",
        [IN_TYPE1 | IN_TYPE2] = "type1/2",
        [IN_TYPE1 | IN_TYPE2 | IN_PCIE] = "type1/2, pcie",
        [IN_TYPE2] = "type2",
        [IN_TYPE3] = "type3",
        [IN_ANY_CXL_PART] = "any CXL",
        [IN_ANY_CXL_PART | IN_PCIE] = "any CXL, pcie",
        [IN_GENZ_REQUESTER] = "genz-requester",
        [IN_GENZ_MEMORY] = "genz-memory",
        [IN_GENZ_SWITCH] = "genz-switch",
        [IN_ANY_GENZ_PART] = "any Gen-Z",
    };

    assert(names[flaw->sites] != NULL);
    return names[flaw->sites];
}

static void print_flaws(void)
{
    static const char row[] = "%-*s  %-14s  %s\n";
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
