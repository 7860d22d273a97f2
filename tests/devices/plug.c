/* The shared object that the tests give to --plug. A component whose name begins with "counter" is
 * one of those, and any other a memory. The environment says what bug they have, and what a counter
 * does. */
#include <stdlib.h>
#include <string.h>

#include "devices/devices.h"

static const char *setting(const char *name)
{
    const char *value = getenv(name); /* NOLINT(concurrency-mt-unsafe) */

    return value != NULL ? value : "";
}

FLITSIM_API flitsim_make_device_fn flitsim_make_device;

bool flitsim_make_device(const char *component, struct flitsim_device_hooks *hooks)
{
    static struct counter_setup counter;

    if (strncmp(component, "counter", strlen("counter")) != 0)
        return make_test_memory(setting("DEVICE_BUG"), hooks);
    counter = (struct counter_setup){ strtoull(setting("COUNTER_ADDRESS"), NULL, 0),
                                      (unsigned)strtoul(setting("COUNTER_INCREMENTS"), NULL, 0),
                                      setting("DEVICE_BUG") };
    return make_counter(&counter, hooks);
}
