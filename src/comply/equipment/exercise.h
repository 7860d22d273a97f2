/* Has a device run its algorithms on the first lines of two pages, while the host's cores use the
 * other bytes of the same lines (CXL 2.0 section 14.3.1). It works out by itself what every byte
 * must hold, and has a referee on the link. */
#ifndef FLITSIM_COMPLY_EXERCISE_H
#define FLITSIM_COMPLY_EXERCISE_H

#include "comply/equipment/host_side.h"
#include "comply/equipment/referee.h"
#include "comply/equipment/test_control.h"
#include "cxl/regs/test_program.h"

#define EXERCISE_PAGES 2U
#define EXERCISE_LINES 16U /* of each page */
#define EXERCISE_CORES 2U

struct exercise {
    struct test_program program;
    bool by_doe;                     /* it is so for a device without test registers */
    uint64_t pages[EXERCISE_PAGES];  /* as the program names them */
    uint64_t frames[EXERCISE_PAGES]; /* where they are */
    unsigned forbidden_pages;        /* a bit for each that the device cannot reach */
    uint8_t expected[EXERCISE_PAGES][EXERCISE_LINES][LINE_BYTES];

    struct memory *cores[EXERCISE_CORES];
    unsigned busy_cores;
    bool cores_may_stop;
    bool a_core_has_failed;
    struct beacon core_stopped;
    size_t first_sighting; /* of the latest run */
};

/* In the host's memory, which it fills. The program is one of flitsim_plan_contention(). */
struct exercise *flitsim_exercise_new(struct station *at, enum test_algorithm algorithm,
                                      enum test_protocol protocol);

/* Moves a page, and fills it. A new plan follows. */
void flitsim_exercise_place(struct station *at, struct exercise *exercise, unsigned page,
                            uint64_t address);

/* Plans. Each chooses new patterns, sizes and strides, and keeps the protocol, the opcodes and the
 * byte mask. */

/* The device writes four lines many times over, and checks them itself. */
void flitsim_plan_contention(struct station *at, struct exercise *exercise);

/* It writes two sets in the first page once, and copies them to the second. */
void flitsim_plan_copy(struct station *at, struct exercise *exercise);

/* Running */

/* All the steps below. Without cores, only the device uses the lines. */
void flitsim_exercise_run(struct station *at, struct exercise *exercise, bool with_cores);

void flitsim_exercise_start(struct station *at, struct exercise *exercise);

/* Awaits the last loop, stops the cores, predicts and checks. */
void flitsim_exercise_finish(struct station *at, struct exercise *exercise);

/* Until the device has run that many loops; by the DOE, until it has stopped. A mismatch in its own
 * check fails the test. */
void flitsim_exercise_await(struct station *at, const struct exercise *exercise, uint64_t loops);

/* They use the lines of the first set, and check their own bytes there. */
void flitsim_start_cores(struct station *at, struct exercise *exercise);
void flitsim_stop_cores(struct station *at, struct exercise *exercise);

/* Brings `expected` to the end of a loop. */
void flitsim_exercise_predict(struct exercise *exercise);

/* Neither end has logged an uncorrectable error, and every byte is as expected: as a core sees it,
 * and then in memory. It leaves the lines in no cache. */
void flitsim_exercise_check(struct station *at, struct exercise *exercise);

/* What the analyser has seen since the latest start */

/* The device's requests of that enum home_event, for lines of the first page. */
uint64_t flitsim_count_requests(struct station *at, const struct exercise *exercise,
                                unsigned event);

/* Its memory writes that begin in the first line. */
uint64_t flitsim_count_posted_writes(struct station *at, const struct exercise *exercise);

/* Patterns */

/* Repeats the low bytes of a value over those of the mask. */
void flitsim_lay_pattern(uint8_t line[LINE_BYTES], uint64_t mask, uint64_t value,
                         uint64_t size_bytes);

/* For `needs` */

/* CXL.cache if the subject has it. */
enum test_protocol flitsim_best_protocol(const struct subject *subject);

const char *flitsim_needs_engine(const struct subject *subject);
const char *flitsim_needs_engine_registers(const struct subject *subject);
const char *flitsim_needs_cache_engine(const struct subject *subject);
const char *flitsim_needs_visible_cache(const struct subject *subject);

#endif
