/* What all the named entries of a scenario have in common. */
#ifndef FLITSIM_SCENARIO_ENTRY_H
#define FLITSIM_SCENARIO_ENTRY_H

#include "base/error.h"

#define NO_INDEX SIZE_MAX

/* The start of every named entry. */
struct entry {
    const char *name;
    const char *group; /* the entry that it is a member of, or NULL */
    struct location at;
};

#endif
