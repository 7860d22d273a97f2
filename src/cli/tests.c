/* flitsim tests: prints the manual's page of compliance tests. */
#include "cli/cli.h"
#include "comply/suite.h"

static enum exit_status run_tests(const struct arguments *arguments)
{
    (void)arguments;
    return cli_print_page(flitsim_write_tests_page);
}

const struct command cli_tests_command = {
    .name = "tests",
    .operands = "",
    .summary = "print the compliance tests as Markdown",
    .details =
        "Prints the set-up, steps and pass criteria of each test that 'flitsim comply' runs,\n"
        "and the flaws that fail it.",
    .examples = "flitsim tests > tests.md\n",
    .run = run_tests,
};
