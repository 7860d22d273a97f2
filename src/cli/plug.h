/* The --plug option: a shared object with the code of a scenario's external components. */
#ifndef FLITSIM_CLI_PLUG_H
#define FLITSIM_CLI_PLUG_H

#include "cli/cli.h"
#include "scenario/system.h"

struct plug {
    const char *path; /* or NULL; with this set and the rest zeroed, it is ready */
    flitsim_device **devices;
    size_t count;
};

/* Takes a `struct plug *`. Loads it, and has it make a device for each external component. */
enum flitsim_status cli_plug_make(void *context, const struct scenario *scenario,
                                  struct device_list *out, flitsim_error **err);

/* Once no system has the devices. */
void cli_plug_free(struct plug *plug);

#endif
