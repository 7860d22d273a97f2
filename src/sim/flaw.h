/* A deliberate bug that a user can switch on in a part, to see a check fail. */
#ifndef FLITSIM_SIM_FLAW_H
#define FLITSIM_SIM_FLAW_H

#include "base/common.h"

/* The kinds of part that can have a flaw. */
enum flaw_site {
    IN_HOST = 1,
    IN_TYPE1 = 2,
    IN_TYPE2 = 4,
    IN_TYPE3 = 8,
    IN_ANY_CXL_PART = 15,

    IN_GENZ_REQUESTER = 16,
    IN_GENZ_MEMORY = 32,
    IN_GENZ_SWITCH = 64,
    IN_GENZ_MANAGER = 128,
    IN_ANY_GENZ_PART = 240,

    IN_PCIE = 256,
    IN_SWITCH = 512,
};

struct flaw {
    const char *name;
    const char *description;
    unsigned sites;    /* enum flaw_site bits */
    bool in_coherence; /* it heads a struct coherence_flaw; otherwise it is a filter */
};

#endif
