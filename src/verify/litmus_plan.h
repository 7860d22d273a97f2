/* A scenario's scripts as a litmus test: a few lines, and a flat list of operations on them, each
 * with the set of those that must be complete before it begins. */
#ifndef FLITSIM_VERIFY_LITMUS_PLAN_H
#define FLITSIM_VERIFY_LITMUS_PLAN_H

#include "cxl/pcie/ordering.h"
#include "scenario/scenario.h"
#include "verify/line.h"

#define MOST_LITMUS_SCRIPTS 8U
#define MOST_LITMUS_LINES 5U
#define MOST_LITMUS_OPERATIONS 64U /* a set of them is a word */
#define MOST_UNROLLED_STEPS 1024U  /* in a script, fences and delays included */

struct litmus_line {
    size_t buffer;                        /* or OWN_TARGET */
    const struct workload_spec *workload; /* whose own target it is in; or NULL */
    uint64_t address;
    size_t owner; /* the Type 2 device whose memory it is, in `components`; or NO_INDEX */
    bool device_bias;
    const char *name; /* "flag", "data+64" */
    uint64_t operations;
    struct line_system system;
};

/* One TLP of an operation on CXL.io. */
struct litmus_leg {
    struct tlp_header header;
    uint64_t passes[2];       /* the operations whose request, or completion, it may pass */
    struct order_table order; /* of its sender */
    uint8_t queue;
};

struct litmus_route {
    const char *requester;
    uint8_t column;
    struct litmus_leg legs[2]; /* the request and its completion */
};

struct litmus_operation {
    const struct workload_spec *workload;
    const struct script_step *step;
    uint8_t agent; /* on CXL.io, the one that serves the request */
    uint8_t line;
    uint8_t event;             /* NO_EVENT sets the bias */
    uint8_t slot;              /* of its value in an outcome, if it is observed */
    uint64_t earlier;          /* in its script */
    uint64_t after;            /* those of them that it waits for */
    struct litmus_route route; /* only on CXL.io */
};

struct litmus_plan {
    struct litmus_line lines[MOST_LITMUS_LINES];
    size_t line_count;
    struct litmus_operation operations[MOST_LITMUS_OPERATIONS];
    size_t operation_count;
    uint64_t observed; /* the loads and atomics */
    uint64_t on_io;

    struct line_options options;
    const char *agent_names[MOST_LINE_AGENTS];
    uint64_t agent_operations[MOST_LINE_AGENTS];

    /* For reports. */
    const char *requester_names[MOST_LITMUS_SCRIPTS]; /* of those on CXL.io that are no agents */
    unsigned requester_count;
    unsigned devices; /* agents and requesters; a host's agent for DMA is neither */
    unsigned cores;
    unsigned link_count;           /* that carry TLPs */
    const struct flaw *order_flaw; /* or NULL */
};

/* `plan` starts zeroed, and then points into the scenario and the arena. `flaw`, which may be NULL,
 * joins those of the scenario. */
enum flitsim_status flitsim_litmus_plan(const struct scenario *scenario, const struct flaw *flaw,
                                        struct arena *arena, struct litmus_plan *plan,
                                        flitsim_error **err);

#endif
