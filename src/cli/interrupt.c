#include "cli/interrupt.h"

#include <stddef.h>

static volatile sig_atomic_t interrupted;

static void note_interrupt(int signal_number)
{
    (void)signal_number;
    interrupted = 1;
}

/* The handler stays, because `timeout` and others send one signal twice. */
static void catch_signal(int signal_number)
{
    struct sigaction action = { .sa_handler = note_interrupt };

    (void)sigemptyset(&action.sa_mask);
    (void)sigaction(signal_number, &action, NULL);
}

void cli_catch_interrupts(void)
{
    catch_signal(SIGINT);
    catch_signal(SIGTERM);
}

void cli_catch_hangup(void)
{
    struct sigaction inherited;

    if (sigaction(SIGHUP, NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
        catch_signal(SIGHUP);
}

const volatile sig_atomic_t *cli_interrupt_flag(void)
{
    return &interrupted;
}
