/* The scenarios of examples/, built into the library. */
#ifndef FLITSIM_SCENARIO_EXAMPLES_H
#define FLITSIM_SCENARIO_EXAMPLES_H

#include "base/embedded.h"
#include "base/error.h"

/* In order of name. */
extern const struct embedded_file flitsim_examples[];

/* `sought` says, for the message, what the name was taken for. */
enum flitsim_status flitsim_example_find(const char *name, const char *sought,
                                         const struct embedded_file **found, flitsim_error **err);

#endif
