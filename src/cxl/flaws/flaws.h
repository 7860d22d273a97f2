/* Deliberate bugs that a user can switch on in a part, to see a check fail. Each is a filter on
 * the part's ports, so the correct code knows nothing of them. */
#ifndef FLITSIM_CXL_FLAWS_FLAWS_H
#define FLITSIM_CXL_FLAWS_FLAWS_H

#include "base/common.h"

struct port;
struct flaw_behaviour;

struct flaw {
    const char *name;
    const char *description;
    bool in_host; /* the kinds of part that can have it */
    bool in_type3;
    const struct flaw_behaviour *behaviour;
};

/* The flaws in turn, then NULL. */
const struct flaw *flitsim_flaw(size_t index);

/* False when memory has run out. */
bool flitsim_flaw_install(const struct flaw *flaw, struct port *port);

#endif
