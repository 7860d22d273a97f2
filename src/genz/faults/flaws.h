/* The flaws of Gen-Z components. Each is a filter, so the correct code knows nothing of them. */
#ifndef FLITSIM_GENZ_FAULTS_FLAWS_H
#define FLITSIM_GENZ_FAULTS_FLAWS_H

#include "sim/flaw.h"

struct genz_component;

/* The flaws in turn, then NULL. */
const struct flaw *flitsim_genz_flaw(size_t index);

/* `flaw` is one of those. False when memory has run out. */
bool flitsim_genz_flaw_install(const struct flaw *flaw, struct genz_component *component);

#endif
