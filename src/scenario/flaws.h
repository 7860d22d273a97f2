/* The flaws of both fabrics in one list. No two have one name. */
#ifndef FLITSIM_SCENARIO_FLAWS_H
#define FLITSIM_SCENARIO_FLAWS_H

#include "sim/flaw.h"

/* The flaws in turn, then NULL. */
const struct flaw *flitsim_flaw(size_t index);

#endif
