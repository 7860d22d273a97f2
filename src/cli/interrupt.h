/* Lets Ctrl-C, or a request to terminate, end a long job with its results so far. */
#ifndef FLITSIM_CLI_INTERRUPT_H
#define FLITSIM_CLI_INTERRUPT_H

#include <signal.h>

/* From now on such a signal only sets the flag, and breaks a blocked read. */
void cli_catch_interrupts(void);

/* Likewise for SIGHUP, unless that is ignored, as under nohup. */
void cli_catch_hangup(void);

const volatile sig_atomic_t *cli_interrupt_flag(void);

#endif
