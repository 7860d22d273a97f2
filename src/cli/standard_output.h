/* Commands print without checking, and main() finds out whether it all arrived. */
#ifndef FLITSIM_CLI_STANDARD_OUTPUT_H
#define FLITSIM_CLI_STANDARD_OUTPUT_H

#include <stdbool.h>

/* Gives it a buffer that holds all that a command prints with stdio's own functions. */
void cli_begin_standard_output(void);

/* For a text of any length. One that is longer than stdio's buffer is written at once, and stdio
 * would forget why that failed. */
void cli_print(const char *text);

/* Says what went wrong, and then gives false. */
bool cli_finish_standard_output(void);

#endif
