/* The help texts, made from the tables of commands and options. */
#ifndef FLITSIM_CLI_HELP_H
#define FLITSIM_CLI_HELP_H

#include <stdio.h>

#include "cli/cli.h"

/* NULL ends `commands`. */
void cli_print_overview(FILE *out, const struct command *const *commands);

void cli_print_help(const struct command *command);

#endif
