/* The scenarios of examples/, built into the library. */
#ifndef FLITSIM_SCENARIO_EXAMPLES_H
#define FLITSIM_SCENARIO_EXAMPLES_H

#include "base/error.h"

struct example {
    const char *name; /* NULL ends the table */
    const char *text;
};

/* In order of name. */
extern const struct example flitsim_examples[];

/* `sought` says, for the message, what the name was taken for. */
enum flitsim_status flitsim_example_find(const char *name, const char *sought,
                                         const struct example **found, flitsim_error **err);

#endif
