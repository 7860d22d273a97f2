/* Deliberate bugs in coherence. Each replaces rows of one table, or lifts one ordering rule of the
 * channels into a device, so the simulator and the explorer both have it. */
#ifndef FLITSIM_CXL_COHERENCE_FLAWS_H
#define FLITSIM_CXL_COHERENCE_FLAWS_H

#include "cxl/coherence/table.h"
#include "sim/flaw.h"

enum ordering_rule {
    SNOOP_PUSHES_GO = 1,
    REQUEST_PUSHES_FORWARD = 2,
};

struct coherence_flaw {
    struct flaw flaw;
    /* Whose bug it is: the Home agent's, a device cache's, or a Type 2 device's. */
    const struct protocol *protocol;
    unsigned broken_rules; /* enum ordering_rule bits */
    struct row rows[2];    /* one without states is unused */
};

/* The flaws in turn, then NULL. */
const struct coherence_flaw *flitsim_coherence_flaw(size_t index);

/* NULL for a flaw of another kind. */
static inline const struct coherence_flaw *flitsim_as_coherence_flaw(const struct flaw *flaw)
{
    return flaw->in_coherence ? CONTAINER_OF(flaw, const struct coherence_flaw, flaw) : NULL;
}

/* Patches the table, if it is of the flaw's protocol. */
void flitsim_coherence_flaw_apply(const struct coherence_flaw *flaw, struct table *table);

#endif
