/* Where the steps of a workload on shared memory come from: a script, or a sharing pattern. */
#ifndef FLITSIM_WORKLOAD_PROGRAM_H
#define FLITSIM_WORKLOAD_PROGRAM_H

#include "sim/sim.h"
#include "workload/config.h"
#include "workload/script.h"

struct program {
    /* The next step, which is never VERB_REPEAT or VERB_END; NULL at the end. It is `spare`, filled
     * in, or else lasts as long as the program. */
    const struct script_step *(*next)(struct program *program, struct script_step *spare);
};

/* The steps of a sharing pattern are all in OWN_TARGET, which is its buffer. */
struct sharing_setup {
    const char *name;
    struct location at; /* of the workload */
    struct pattern_config pattern;
    struct request_config requests;
};

/* Each gives NULL when memory has run out. */

/* The script outlives the program. */
struct program *flitsim_script_program_new(struct sim *sim, const struct script *script);

/* `false-sharing`, `counter` or `stress`, which are endless. */
struct program *flitsim_contention_new(struct sim *sim, const struct sharing_setup *setup);

/* A side of `producer` and `consumer`, or of `offload-host` and `offload`. */
struct program *flitsim_handoff_new(struct sim *sim, const struct sharing_setup *setup);

/* Where a hand-off's data begins in its buffer, after the flags. Those of an offload have a page
 * to themselves, which stays in its bias. */
static inline uint64_t flitsim_handoff_data_offset(enum pattern kind)
{
    return kind == PATTERN_OFFLOAD || kind == PATTERN_OFFLOAD_HOST ? BIAS_PAGE_BYTES
                                                                   : UINT64_C(2) * LINE_BYTES;
}

#endif
