/* flitsim keys: prints the reference of all scenario keys. */
#include "scenario/keys.h"

#include "cli/cli.h"

static enum exit_status run_keys(const struct arguments *arguments)
{
    (void)arguments;
    return cli_print_page(flitsim_keys_describe);
}

const struct command cli_keys_command = {
    .name = "keys",
    .operands = "",
    .summary = "describe every key of a scenario",
    .details = "Prints the type, default and meaning of each key, as Markdown tables.",
    .examples = "flitsim keys | grep lanes\n",
    .run = run_keys,
};
