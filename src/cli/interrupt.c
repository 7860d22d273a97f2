#include "cli/interrupt.h"

#include <stddef.h>

static volatile sig_atomic_t interrupted;

static void note_interrupt(int signal_number)
{
    (void)signal_number;
    interrupted = 1;
}

/* The handler stays, because `timeout` and others send one signal twice. */
void cli_catch_interrupts(void)
{
    struct sigaction action = { .sa_handler = note_interrupt };

    (void)sigemptyset(&action.sa_mask);
    (void)sigaction(SIGINT, &action, NULL);
    (void)sigaction(SIGTERM, &action, NULL);
}

const volatile sig_atomic_t *cli_interrupt_flag(void)
{
    return &interrupted;
}
