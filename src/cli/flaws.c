/* flitsim flaws: lists the deliberate bugs. */
#include "scenario/flaws.h"

#include <stdio.h>
#include <string.h>

#include "cli/cli.h"
#include "report/table.h"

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

static struct figure kinds_of(const struct flaw *flaw)
{
    static const struct {
        unsigned sites;
        const char *name;
    } groups[] = {
        { IN_ANY_CXL_PART, "any CXL" },
        { IN_HOST, "host" },
        { IN_TYPE1 | IN_TYPE2 | IN_TYPE3, "type1/2/3" },
        { IN_TYPE1 | IN_TYPE2, "type1/2" },
        { IN_TYPE2 | IN_TYPE3, "type2/3" },
        { IN_TYPE1, "type1" },
        { IN_TYPE2, "type2" },
        { IN_TYPE3, "type3" },
        { IN_PCIE, "pcie" },
        { IN_SWITCH, "switch" },
        { IN_ANY_GENZ_PART, "any Gen-Z" },
        { IN_GENZ_REQUESTER, "genz-requester" },
        { IN_GENZ_MEMORY, "genz-memory" },
        { IN_GENZ_SWITCH, "genz-switch" },
        { IN_GENZ_MANAGER, "genz-manager" },
    };
    struct figure kinds = { "" };
    unsigned left = flaw->sites;

    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        size_t length = strlen(kinds.text);

        if ((left & groups[i].sites) != groups[i].sites)
            continue;
        left &= ~groups[i].sites;
        (void)snprintf(kinds.text + length, sizeof(kinds.text) - length, "%s%s",
                       length > 0 ? ", " : "", groups[i].name);
    }
    return kinds;
}

static void write_flaws(struct text *out)
{
    struct text rows = { 0 };

    flitsim_text_printf(&rows, "flaw\tin\twhat it does\n");
    for (size_t i = 0; flitsim_flaw(i) != NULL; i++)
        flitsim_text_printf(&rows, "%s\t%s\t%s\n", flitsim_flaw(i)->name,
                            kinds_of(flitsim_flaw(i)).text, flitsim_flaw(i)->description);
    flitsim_table(out, &rows, "lll");
}

static enum exit_status run_flaws(const struct arguments *arguments)
{
    struct json_object *result = flaws_as_json();
    flitsim_error *error = NULL;
    enum flitsim_status status = cli_write_json(arguments, result, &error);

    json_object_put(result);
    if (status != FLITSIM_OK)
        return cli_report_error(status, error);
    return cli_json_only(arguments) ? EXIT_WELL : cli_print_page(write_flaws);
}

const struct command cli_flaws_command = {
    .name = "flaws",
    .operands = "",
    .options = TAKES(OPTION_JSON),
    .summary = "list the deliberate bugs",
    .details = "A flaw makes a part misbehave, so that a check can be seen to fail. Switch one on\n"
               "with the part's 'flaws' key, or with --flaw in verify and comply.",
    .examples = "flitsim flaws\n"
                "flitsim run conflict --set components.C.flaws=snoop-passes-go\n",
    .run = run_flaws,
};
