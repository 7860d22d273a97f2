/* The list of CXL's flaws, and those that are filters on a part's ports. The correct code knows
 * nothing of them. */
#ifndef FLITSIM_CXL_FLAWS_FLAWS_H
#define FLITSIM_CXL_FLAWS_FLAWS_H

#include "sim/flaw.h"

struct port;

/* The flaws in turn, then NULL. */
const struct flaw *flitsim_cxl_flaw(size_t index);

/* Does nothing for a coherence flaw. False when memory has run out. */
bool flitsim_flaw_install(const struct flaw *flaw, struct port *port);

#endif
