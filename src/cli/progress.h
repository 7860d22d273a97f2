/* A line on standard error that shows that a long job is alive. A terminal gets it after a second
 * and has it rewritten in place; a log gets a new line now and then. */
#ifndef FLITSIM_CLI_PROGRESS_H
#define FLITSIM_CLI_PROGRESS_H

#include "base/common.h"

struct progress_line {
    bool on_terminal;
    bool showing;
    double started_s;
    double next_s; /* since the start */
};

struct progress_line cli_progress_start(void);

/* Whether it is time for cli_progress_show(). */
bool cli_progress_due(const struct progress_line *line);

PRINTF_LIKE(2, 3) void cli_progress_show(struct progress_line *line, const char *format, ...);

void cli_progress_end(struct progress_line *line);

#endif
