/* The host's side of an exercise: what its cores do to the lines, and what those must hold. */
#include <inttypes.h>

#include "comply/equipment/exercise.h"

/* So that a device which hangs leaves the system idle. */
#define MOST_CORE_STEPS 2000U
#define MOST_CORE_PAUSE_PS (200 * NS)

void flitsim_lay_pattern(uint8_t line[LINE_BYTES], uint64_t mask, uint64_t value,
                         uint64_t size_bytes)
{
    for (unsigned i = 0, nth = 0; i < LINE_BYTES && size_bytes > 0; i++)
        if (mask >> i & 1)
            line[i] = (uint8_t)(value >> nth++ % size_bytes * 8);
}

/* Cores */

struct rival {
    struct exercise *exercise;
    struct memory *core;
    uint64_t mask; /* its own bytes */
};

/* Where the device writes whole lines, each is as it was or holds one pattern. */
static void expect_untorn(struct station *at, const struct exercise *exercise, size_t number,
                          const uint8_t seen[LINE_BYTES])
{
    uint64_t size_bytes = exercise->program.pattern_bytes;

    if (memcmp(seen, exercise->expected[0][number], LINE_BYTES) != 0 &&
        (size_bytes == 0 || memcmp(seen, seen + size_bytes, LINE_BYTES - size_bytes) != 0))
        flitsim_test_fail(at, "each line to hold its old data or one pattern",
                          "other data in line 0x%" PRIx64,
                          exercise->frames[0] + number * LINE_BYTES);
}

/* Returns whether the access has succeeded. */
static bool take_step(struct station *at, const struct rival *rival)
{
    static const enum operation operations[] = { OP_LOAD,  OP_LOAD,  OP_LOAD,         OP_STORE,
                                                 OP_STORE, OP_EVICT, OP_LOAD_UNCACHED };
    struct exercise *exercise = rival->exercise;
    size_t number =
        flitsim_random_below(at->random, exercise->program.steps + 1) * exercise->program.stride;
    enum operation operation = operations[flitsim_random_below(at->random, COUNT_OF(operations))];
    uint64_t address = exercise->frames[0] + number * LINE_BYTES;
    uint8_t *expected = exercise->expected[0][number];
    uint8_t data[LINE_BYTES];

    if (operation == OP_STORE && rival->mask == 0)
        operation = OP_LOAD_OWN;
    if (operation == OP_STORE) {
        flitsim_random_line(at, data);
        flitsim_line_merge(expected, data, rival->mask);
    }
    if (flitsim_core_try(at, rival->core, operation, address,
                         operation == OP_STORE ? rival->mask : WHOLE_LINE, data) != ACCESS_DONE)
        return false;
    if (flitsim_is_load(operation))
        flitsim_expect_line(at, address, rival->mask, data, expected);
    if (flitsim_is_load(operation) && rival->mask == 0)
        expect_untorn(at, exercise, number, data);
    return true;
}

/* A device whose own check fails goes viral, and the poison of that is not the cause. */
static void contend(struct station *at, void *context)
{
    const struct rival *rival = context;
    struct exercise *exercise = rival->exercise;

    for (unsigned step = 0; step < MOST_CORE_STEPS && !exercise->cores_may_stop; step++) {
        if (!take_step(at, rival))
            exercise->a_core_has_failed = exercise->cores_may_stop = true;
        flitsim_test_sleep(at, flitsim_random_below(at->random, MOST_CORE_PAUSE_PS));
    }
    exercise->busy_cores--;
    flitsim_beacon_light(&exercise->core_stopped);
}

void flitsim_start_cores(struct station *at, struct exercise *exercise)
{
    static const uint64_t shares[EXERCISE_CORES] = { 0x5555555555555555, 0xAAAAAAAAAAAAAAAA };

    exercise->cores_may_stop = false;
    for (size_t i = 0; i < EXERCISE_CORES; i++) {
        struct rival *rival = flitsim_test_allocate(at, sizeof(*rival));

        *rival = (struct rival){ exercise, exercise->cores[i],
                                 shares[i] & ~exercise->program.byte_mask };
        exercise->busy_cores++;
        flitsim_start_thread(at, contend, rival);
    }
}

void flitsim_stop_cores(struct station *at, struct exercise *exercise)
{
    exercise->cores_may_stop = true;
    while (exercise->busy_cores > 0)
        (void)flitsim_task_wait(at->task, &exercise->core_stopped, NEVER);
}

/* What the lines must hold */

/* NULL for one that the device cannot reach. */
static uint8_t *expected_at(struct exercise *exercise, uint64_t address)
{
    for (unsigned page = 0; page < EXERCISE_PAGES; page++) {
        uint64_t number = (address - exercise->pages[page]) / LINE_BYTES;

        if (number < EXERCISE_LINES && !(exercise->forbidden_pages >> page & 1))
            return exercise->expected[page][number];
    }
    return NULL;
}

static void predict_line(struct exercise *exercise, uint64_t offset, uint64_t value)
{
    const struct test_program *program = &exercise->program;
    uint8_t *line = expected_at(exercise, program->start + offset);
    uint8_t *copy = expected_at(exercise, program->write_back + offset);

    if (line == NULL)
        return;
    flitsim_lay_pattern(line, program->byte_mask, value, program->pattern_bytes);
    if (program->algorithm != ALGORITHM_2 && !program->self_check && copy != NULL)
        flitsim_line_merge(copy, line, program->byte_mask);
}

void flitsim_exercise_predict(struct exercise *exercise)
{
    const struct test_program *program = &exercise->program;
    uint64_t sets = flitsim_program_sets(program);
    uint64_t lines = program->steps + 1;
    bool produces = program->algorithm == ALGORITHM_2;

    for (uint64_t set = 0; set < sets; set++)
        for (uint64_t step = 0; step < lines; step++)
            predict_line(exercise,
                         (set * program->set_offset + step * program->stride) * LINE_BYTES,
                         program->pattern +
                             (produces ? set : program->pattern_goes_on * set * lines + step));
    if (produces)
        flitsim_store_le32(expected_at(exercise, program->write_back) +
                               program->write_back % LINE_BYTES,
                           (uint32_t)sets - 1);
}

static void check_line(struct station *at, struct memory *core, uint64_t address,
                       const uint8_t expected[LINE_BYTES])
{
    uint8_t data[LINE_BYTES];

    flitsim_core_do(at, core, OP_LOAD, address, WHOLE_LINE, data);
    flitsim_expect_line(at, address, WHOLE_LINE, data, expected);
    flitsim_core_do(at, core, OP_FLUSH, address, WHOLE_LINE, NULL);
    flitsim_core_do(at, core, OP_LOAD_UNCACHED, address, WHOLE_LINE, data);
    flitsim_expect_line(at, address, WHOLE_LINE, data, expected);
}

/* The reads of registers also push the device's posted writes. */
void flitsim_exercise_check(struct station *at, struct exercise *exercise)
{
    for (enum link_end end = AT_PORT; end <= AT_DEVICE; end++) {
        if (flitsim_has_block(at->firmware, end, REGS_RAS))
            flitsim_expect_field(at, end, RAS_UE_STATUS, 0);
        flitsim_expect_field(at, end, AER_UE_STATUS, 0);
    }
    if (exercise->a_core_has_failed)
        flitsim_test_fail(at, "each access of a core to succeed", "poison or an error");
    for (unsigned page = 0; page < EXERCISE_PAGES; page++)
        for (size_t i = 0; i < EXERCISE_LINES; i++)
            check_line(at, exercise->cores[0], exercise->frames[page] + i * LINE_BYTES,
                       exercise->expected[page][i]);
}
