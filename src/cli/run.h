/* The course of `flitsim run`, for a command that drives the first part of a run from outside. */
#ifndef FLITSIM_CLI_RUN_H
#define FLITSIM_CLI_RUN_H

#include "cli/run_outputs.h"
#include "study/run.h"

struct run_driver {
    const struct command *command;
    /* It comes after the boot, and returns when it is done or `interrupted` is set. */
    enum flitsim_status (*drive)(struct run_driver *driver, struct run *run,
                                 const struct run_outputs *outputs,
                                 const volatile sig_atomic_t *interrupted, flitsim_error **err);
};

/* Each --host is served. `driver` is NULL if there is none. */
enum exit_status cli_simulate(const struct arguments *arguments, struct run_driver *driver);

#endif
