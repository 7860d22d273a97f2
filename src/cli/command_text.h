/* The command that repeats what this one does, as a POSIX shell takes it. */
#ifndef FLITSIM_CLI_COMMAND_TEXT_H
#define FLITSIM_CLI_COMMAND_TEXT_H

#include "cli/cli.h"

/* Appends the command `name` with its operands, and with those of `options` that were given. */
void cli_command_text(struct text *out, const char *name, const struct arguments *arguments,
                      uint64_t options);

#endif
