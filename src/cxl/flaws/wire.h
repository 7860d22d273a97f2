/* A flaw that is a filter between a port and its wires. */
#ifndef FLITSIM_CXL_FLAWS_WIRE_H
#define FLITSIM_CXL_FLAWS_WIRE_H

#include "cxl/flaws/flaws.h"
#include "cxl/link/internal.h"

#define IN_CXL_PORT (IN_TYPE1 | IN_TYPE2 | IN_TYPE3 | IN_SWITCH)

struct wire_flaw {
    struct wire_filter filter;
    struct port *port;
    uint64_t memory; /* for the flaw's own use; 0 at first */
};

static inline struct wire_flaw *flitsim_wire_flaw(struct wire_filter *filter)
{
    return CONTAINER_OF(filter, struct wire_flaw, filter);
}

static inline struct port *flitsim_flawed_port(struct wire_filter *filter)
{
    return flitsim_wire_flaw(filter)->port;
}

/* Only to a port that sends in that direction, and only once. False when memory has run out. */
bool flitsim_fit_wire_filter(struct function *function, enum direction sends,
                             struct wire_filter filter);

/* Defines `fit_NAME`, for the port of a device or the upstream port of a switch. */
#define WIRE_FLAW(name, ...)                                                               \
    static bool fit_##name(struct function *function)                                      \
    {                                                                                      \
        return flitsim_fit_wire_filter(function, UP, (struct wire_filter){ __VA_ARGS__ }); \
    }

/* The row of such a flaw in a list. */
#define WIRE_ROW(name, fit, description)                     \
    {                                                        \
        { name, description, IN_CXL_PORT, false }, fit_##fit \
    }

#endif
