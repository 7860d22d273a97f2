/* A script, parsed: the short program of one agent, and the order in which its steps take effect.
 *
 * Steps issue in order, with at most the workload's `outstanding` in flight. Those in flight
 * together take effect in any order, except as flitsim_script_keeps_order() says. */
#ifndef FLITSIM_WORKLOAD_SCRIPT_H
#define FLITSIM_WORKLOAD_SCRIPT_H

#include "base/bits.h"
#include "base/error.h"
#include "sim/operation.h"

#define MOST_SCRIPT_STEPS 65536U /* as written, with two for each `repeat` */
#define MOST_SCRIPT_DEPTH 8U     /* of `repeat` in `repeat` */

/* The `buffer` of an address in a target that is no buffer, and so is the workload's alone. */
#define OWN_TARGET SIZE_MAX

enum verb {
    VERB_ACCESS, /* one `operation` */
    VERB_WAIT,   /* loads with `operation`, again and again, until it gets `expected` */
    /* With OP_SET_DEVICE_BIAS: OP_RECLAIM on each line of the page, and when those are complete,
     * the operation. With OP_SET_HOST_BIAS: just that. */
    VERB_FLIP,
    VERB_FENCE,
    VERB_DELAY,  /* the next step issues `amount` picoseconds later */
    VERB_REPEAT, /* the steps up to its VERB_END, at least one, run `amount` times, at least once */
    VERB_END,
};

struct script_step {
    enum verb verb;
    enum operation operation;
    uint64_t amount;

    /* The line. Buffers, and the target, start on a page and hold zeros. */
    size_t buffer;    /* in the scenario's `buffers`; or OWN_TARGET */
    uint64_t address; /* from the start of that, a multiple of LINE_BYTES */

    /* `offset` and `size` give the bytes of any access or wait: all 64 where the operation has no
     * data. `operand` is also what a store writes. `kind` and `compare` are only for OP_ATOMIC. */
    struct atomic data;

    /* What a load, a wait or an atomic should return, which for an atomic is the old value. Like
     * `operand`, it is `size` bytes from index 0. */
    bool has_expected;
    uint8_t expected[LINE_BYTES];

    const char *text; /* as it was written */
    struct location at;
};

struct script {
    const struct script_step *steps;
    size_t step_count; /* 0 if the workload has no script */
};

/* A place in a running script. Zeroed, it is at the start. It is plain data, and two cursors at
 * the same place are equal in every byte. */
struct script_cursor {
    uint32_t next;
    uint32_t depth;
    struct {
        uint64_t first; /* step of the body */
        uint64_t left;  /* passes, this one included */
    } loops[MOST_SCRIPT_DEPTH];
};

/* The next step to run, which is never VERB_REPEAT or VERB_END; NULL at the end. */
const struct script_step *flitsim_script_next(const struct script *script,
                                              struct script_cursor *cursor);

static inline uint64_t flitsim_script_mask(const struct script_step *step)
{
    return flitsim_ones(step->data.size) << step->data.offset;
}

/* Whether a step issues only when all earlier ones are complete. */
static inline bool flitsim_script_drains(const struct script_step *step)
{
    return step->verb == VERB_FENCE || step->verb == VERB_FLIP ||
           (step->verb == VERB_ACCESS && step->operation == OP_FLUSH_CACHE);
}

/* Whether later steps issue only when this one is complete. */
static inline bool flitsim_script_blocks(const struct script_step *step)
{
    return step->verb != VERB_ACCESS || step->operation == OP_FLUSH_CACHE;
}

/* Whether a step changes memory. */
static inline bool flitsim_script_writes(const struct script_step *step)
{
    return step->verb == VERB_ACCESS &&
           (flitsim_is_store(step->operation) || step->operation == OP_ATOMIC);
}

/* Whether `later` takes effect only after `earlier` has. `ordered` is the workload's key, which
 * holds each store and atomic back until all earlier accesses are complete. */
bool flitsim_script_keeps_order(const struct script_step *earlier, const struct script_step *later,
                                bool ordered);

#endif
