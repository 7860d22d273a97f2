/* The help texts, made from the tables of commands and options. */
#ifndef FLITSIM_CLI_HELP_H
#define FLITSIM_CLI_HELP_H

#include <stdio.h>

#include "cli/cli.h"

#define PURPOSE "simulate CXL and Gen-Z fabrics, with real bytes in real flits"

struct exit_info {
    enum exit_status status;
    const char *meaning; /* NULL ends the table */
};

extern const struct exit_info cli_exits[];

void cli_print_overview(FILE *out);

void cli_print_help(const struct command *command);

/* Gives the length of the line at *text, which is not at its end, and moves on to the next. */
size_t cli_take_line(const char **text);

#endif
