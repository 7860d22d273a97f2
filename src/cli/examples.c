/* flitsim examples: lists the built-in scenarios, or prints one. */
#include "scenario/examples.h"

#include <stdio.h>

#include "cli/cli.h"
#include "cli/standard_output.h"
#include "report/table.h"
#include "scenario/scenario.h"

static enum flitsim_status describe(const struct embedded_file *example, bool with_text,
                                    struct json_node list, struct text *rows, flitsim_error **err)
{
    struct scenario_source source = { .path = example->name, .text = example->text };
    struct scenario *scenario = NULL;
    struct json_node entry = flitsim_json_object(list, NULL);

    TRY(flitsim_scenario_load(&source, &scenario, err));
    flitsim_json_string(entry, "name", example->name);
    flitsim_json_string(entry, "description", scenario->description);
    if (with_text)
        flitsim_json_string(entry, "scenario", example->text);
    flitsim_text_printf(rows, "%s\t%s\n", example->name, scenario->description);
    flitsim_scenario_free(scenario);
    return FLITSIM_OK;
}

static enum flitsim_status show(const struct arguments *arguments, struct json_node root,
                                struct text *rows, flitsim_error **err)
{
    const struct embedded_file *chosen = NULL;
    struct json_node list = flitsim_json_array(root, "examples");
    struct text table = { 0 };

    if (arguments->operand_count > 0)
        TRY(flitsim_example_find(arguments->operands[0], "example", &chosen, err));
    for (const struct embedded_file *example = flitsim_examples; example->name != NULL; example++)
        if (chosen == NULL || example == chosen)
            TRY(describe(example, chosen != NULL, list, rows, err));

    flitsim_table(&table, rows, "ll");
    *root.failed |= table.failed;
    if (!*root.failed && !cli_json_only(arguments))
        cli_print(chosen != NULL ? chosen->text : flitsim_text_string(&table));
    flitsim_text_free(&table);
    return *root.failed ? flitsim_fail_memory(err) : cli_write_json(arguments, root.json, err);
}

static enum exit_status run_examples(const struct arguments *arguments)
{
    bool failed = false;
    struct json_node root = flitsim_json_root(&failed);
    struct text rows = { 0 };
    flitsim_error *error = NULL;
    enum flitsim_status status = show(arguments, root, &rows, &error);

    flitsim_text_free(&rows);
    json_object_put(root.json);
    return status == FLITSIM_OK ? EXIT_WELL : cli_report_error(status, error);
}

const struct command cli_examples_command = {
    .name = "examples",
    .operands = "[NAME]",
    .most_operands = 1,
    .options = TAKES(OPTION_JSON),
    .summary = "list the built-in scenarios, or print one",
    .details = "Run one with 'flitsim run NAME', or save it as the start of your own.",
    .examples = "flitsim examples\n"
                "flitsim examples pool > mine.yaml\n",
    .run = run_examples,
};
