/* A scenario's scripts as a litmus test: a few lines, and a flat list of operations on them, each
 * with the set of those that must be complete before it begins. */
#ifndef FLITSIM_VERIFY_LITMUS_PLAN_H
#define FLITSIM_VERIFY_LITMUS_PLAN_H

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

struct litmus_operation {
    const struct workload_spec *workload;
    const struct script_step *step;
    uint8_t agent;
    uint8_t line;
    uint8_t event;    /* NO_EVENT sets the bias */
    uint8_t slot;     /* of its value in an outcome, if it is observed */
    uint64_t earlier; /* in its script */
    uint64_t after;   /* those of them that it waits for */
};

struct litmus_plan {
    struct litmus_line lines[MOST_LITMUS_LINES];
    size_t line_count;
    struct litmus_operation operations[MOST_LITMUS_OPERATIONS];
    size_t operation_count;
    uint64_t observed; /* the loads and atomics */

    struct line_options options;
    const char *agent_names[MOST_LINE_AGENTS];
    uint64_t agent_operations[MOST_LINE_AGENTS];
};

/* `plan` starts zeroed, and then points into the scenario and the arena. `flaw`, which may be NULL,
 * joins those of the scenario. */
enum flitsim_status flitsim_litmus_plan(const struct scenario *scenario,
                                        const struct coherence_flaw *flaw, struct arena *arena,
                                        struct litmus_plan *plan, flitsim_error **err);

#endif
