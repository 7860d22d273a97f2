/* flitsim keys: prints the reference of all scenario keys. */
#include "scenario/keys.h"

#include <stdio.h>

#include "cli/cli.h"

static enum exit_status run_keys(const struct arguments *arguments)
{
    struct text text = { 0 };
    flitsim_error *error = NULL;

    (void)arguments;
    flitsim_keys_describe(&text);

    enum flitsim_status status = text.failed ? flitsim_fail_memory(&error) : FLITSIM_OK;

    if (status == FLITSIM_OK)
        fputs(flitsim_text_string(&text), stdout);
    flitsim_text_free(&text);
    return status == FLITSIM_OK ? EXIT_WELL : cli_report_error(status, error);
}

const struct command cli_keys_command = {
    .name = "keys",
    .operands = "",
    .summary = "describe every key of a scenario",
    .details = "Prints the type, default and meaning of each key, as Markdown tables.",
    .run = run_keys,
};
