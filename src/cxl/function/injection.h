/* The errors that a function makes in what it sends, when test software asks (CXL 2.0 sections
 * 14.12 and 14.16). Each strikes once. Its filters are on the port only until then.
 *
 * The answers to config requests and to reads of the test and injection registers are spared, so
 * that software can poll a busy bit. A logical device strikes only its own messages and TLPs. */
#ifndef FLITSIM_CXL_FUNCTION_INJECTION_H
#define FLITSIM_CXL_FUNCTION_INJECTION_H

#include "cxl/link/port.h"

struct function;

enum injection {
    POISON_ON_IO = 1, /* in a TLP with data */
    POISON_ON_CACHE = 2,
    POISON_ON_MEM = 4,
    COMPLETION_TWICE = 8,
    COMPLETION_DROPPED = 16,
};

struct injector {
    struct port *port; /* that it has acted on since that link was last down; or NULL */
    unsigned armed;    /* enum injection bits */
    bool spares;       /* the TLP that is being sent */
    struct port_filter messages;
    struct io_filter tlps;
};

/* Takes back all that has yet to strike. */
void flitsim_function_disarm(struct function *function);

#endif
