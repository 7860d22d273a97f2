/* What the files of the test engine share: engine.c decides what runs, engine_algorithms.c is the
 * algorithms, and engine_accesses.c turns their steps into accesses. All of it runs in one task. */
#ifndef FLITSIM_CXL_DEVICE_ENGINE_INTERNAL_H
#define FLITSIM_CXL_DEVICE_ENGINE_INTERNAL_H

#include "cxl/device/controls.h"
#include "sim/task.h"

/* What a read has brought. */
struct engine_line {
    uint8_t data[LINE_BYTES];
    bool is_good;
};

struct engine {
    struct device_controls *controls;
    struct function *function;
    struct sim *sim;
    struct tasks tasks;
    struct task *task;
    struct beacon news; /* of the registers, or of an access that is over */
    struct random random;

    uint64_t algorithm;       /* that the register held when it last looked */
    struct test_program next; /* without an algorithm if none is waiting to start */
    struct test_program program;
    bool is_stopping; /* at the end of the loop */
    bool is_aborted;
    bool has_flushed; /* since software asked for that */

    struct memory *ways[2][2]; /* by whether addresses are virtual, and by `on_cache` */
    bool on_cache;             /* of the set that it is at */
    struct pool moves;
    unsigned open;
    struct engine_line lines[MOST_TEST_STEPS];
};

/* engine_algorithms.c */

/* Whether the device can run it. */
bool flitsim_engine_accepts(const struct engine *engine, const struct test_program *program);

/* False if its check has failed. */
bool flitsim_engine_run_loop(struct engine *engine, uint64_t loop);

/* engine_accesses.c. An access may still be open when these return. */

/* Builds those that the program needs. False when memory has run out. */
bool flitsim_engine_add_ways(struct engine *engine);

void flitsim_engine_write(struct engine *engine, enum operation operation, uint64_t address,
                          uint64_t mask, const uint8_t data[LINE_BYTES]);

/* Any other operation on a line. `into` may be NULL. */
void flitsim_engine_touch(struct engine *engine, enum operation operation, uint64_t address,
                          struct engine_line *into);

void flitsim_engine_flush_cache(struct engine *engine);

/* Waits until none is open. */
void flitsim_engine_fence(struct engine *engine);

#endif
