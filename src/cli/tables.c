/* flitsim tables: prints the transition tables of the coherence protocols. */
#include "cli/cli.h"
#include "cxl/coherence/table_text.h"

static enum exit_status run_tables(const struct arguments *arguments)
{
    (void)arguments;
    return cli_print_page(flitsim_describe_tables);
}

const struct command cli_tables_command = {
    .name = "tables",
    .operands = "",
    .summary = "print the tables of the coherence protocols",
    .details = "Prints the states, actions and rows of the cache, the Home agent and the Type 2\n"
               "coherence engine, as Markdown tables.",
    .examples = "flitsim tables | grep SnpInv\n",
    .run = run_tables,
};
