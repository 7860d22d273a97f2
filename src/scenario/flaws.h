/* The flaws of both fabrics in one list. No two have one name. */
#ifndef FLITSIM_SCENARIO_FLAWS_H
#define FLITSIM_SCENARIO_FLAWS_H

#include "base/error.h"
#include "sim/flaw.h"

/* The flaws in turn, then NULL. */
const struct flaw *flitsim_flaw(size_t index);

/* For the command line. */
enum flitsim_status flitsim_find_flaw(const char *name, const struct flaw **found,
                                      flitsim_error **err);

#endif
