/* The algorithms of the test engine (CXL 2.0 sections 14.3.3 to 14.3.5).
 *
 * On CXL.cache a write is visible when it is over, so the engine waits for that. On CXL.io it
 * relies on PCIe's order, in which neither a read nor a flag passes an earlier write. */
#include "cxl/device/engine_internal.h"

#define NO_RELEASE OP_LOAD

/* How a line is written, and how it then leaves the cache. Only WrInv and WOWrInv have byte
 * enables, so they stand in for the others where the mask has gaps. */
static const struct write_recipe {
    enum operation store;
    enum operation release;
} write_recipes[] = {
    [WRITE_BY_ITOM_WR] = { OP_STORE_UNCACHED, NO_RELEASE },
    [WRITE_BY_MEM_WR] = { OP_STORE_THROUGH, NO_RELEASE },
    [WRITE_BY_DIRTY_EVICT] = { OP_STORE, OP_EVICT },
    [WRITE_BY_WO_WR_INV] = { OP_STORE_WEAK, NO_RELEASE },
    [WRITE_BY_WO_WR_INV_F] = { OP_STORE_WEAK, NO_RELEASE },
    [WRITE_BY_WR_INV] = { OP_STORE_ORDERED, NO_RELEASE },
    [WRITE_BY_CL_FLUSH] = { OP_STORE, OP_FLUSH },
    [WRITE_BY_ANY] = { OP_STORE, NO_RELEASE }, /* or any other */
};

static const enum operation verify_reads[] = {
    [VERIFY_BY_RD_CURR] = OP_LOAD_UNCACHED,
    [VERIFY_BY_RD_SHARED] = OP_LOAD,
    [VERIFY_BY_RD_OWN] = OP_LOAD_OWN,
    [VERIFY_BY_RD_ANY] = OP_LOAD_ANY,
};

/* One set, or one iteration of algorithm 2. */
struct set {
    uint64_t loop;
    uint64_t number;
    uint64_t offset_bytes; /* from X and from Z */
    uint64_t pattern;      /* of its first line */
};

/* The codes in each of these fields are 0, 1, 2 and 4. */
static bool is_known(uint64_t code)
{
    return code <= 2 || code == 4;
}

bool flitsim_engine_accepts(const struct engine *engine, const struct test_program *program)
{
    if (!is_known(program->algorithm) || !is_known(program->protocol))
        return false;
    return !flitsim_program_uses_cache(program) ||
           (flitsim_device_has_cache(engine->controls) && program->write_by <= WRITE_BY_ANY &&
            is_known(program->own_by) && is_known(program->verify_by));
}

static uint64_t line_at(const struct engine *engine, uint64_t base, const struct set *set,
                        uint64_t step)
{
    return base / LINE_BYTES * LINE_BYTES + set->offset_bytes +
           step * engine->program.stride * LINE_BYTES;
}

/* Writing */

/* The pattern is repeated over the bytes of the mask. */
static void spread(const struct test_program *program, uint64_t value, uint8_t line[LINE_BYTES])
{
    unsigned count = 0;

    memset(line, 0, LINE_BYTES);
    for (uint64_t mask = program->byte_mask; mask != 0; mask &= mask - 1)
        line[__builtin_ctzll(mask)] = (uint8_t)(value >> 8 * (count++ % program->pattern_bytes));
}

/* A store by itself asks with RdOwnNoData wherever it has no need of data. */
static void own(struct engine *engine, uint64_t address)
{
    uint64_t own_by = engine->program.own_by;

    if (own_by == OWN_BY_ANY)
        own_by = flitsim_random_below(&engine->random, OWN_BY_RD_OWN_NO_DATA + 1);
    if (own_by != OWN_BY_RD_OWN_NO_DATA)
        flitsim_engine_touch(engine, own_by == OWN_BY_RD_OWN ? OP_PREFETCH_OWN : OP_LOAD_ANY,
                             address, NULL);
}

static void write_value(struct engine *engine, enum operation store, uint64_t address,
                        uint64_t value)
{
    uint8_t line[LINE_BYTES];

    spread(&engine->program, value, line);
    flitsim_engine_write(engine, store, address, engine->program.byte_mask, line);
}

/* Returns how the line is to leave the cache. Without a pattern it is owned, and stays clean. */
static enum operation write_line(struct engine *engine, uint64_t address, uint64_t value)
{
    const struct test_program *program = &engine->program;
    uint64_t write_by = engine->on_cache ? program->write_by : WRITE_BY_WR_INV;

    if (program->pattern_bytes == 0 && !engine->on_cache)
        return NO_RELEASE;
    if (program->pattern_bytes == 0) {
        flitsim_engine_touch(engine, OP_PREFETCH_OWN, address, NULL);
        return OP_EVICT;
    }
    if (write_by == WRITE_BY_ANY)
        write_by = flitsim_random_below(&engine->random, COUNT_OF(write_recipes));

    struct write_recipe recipe = write_recipes[write_by];

    if (recipe.store == OP_STORE)
        own(engine, address);
    for (uint64_t i = 0; program->algorithm == ALGORITHM_1B && i < program->bogus_writes; i++)
        write_value(engine, recipe.store, address, program->bogus_pattern);
    write_value(engine, recipe.store, address, value);
    return recipe.release;
}

/* All lines are written before the first leaves, which gives snoops time to meet them. */
static void execute(struct engine *engine, const struct set *set)
{
    const struct test_program *program = &engine->program;
    uint64_t growth = program->algorithm == ALGORITHM_2 ? 0 : 1;
    uint8_t releases[MOST_TEST_STEPS] = { 0 };

    for (uint64_t step = 0; step <= program->steps; step++)
        releases[step] = (uint8_t)write_line(engine, line_at(engine, program->start, set, step),
                                             set->pattern + growth * step);
    if (!engine->on_cache)
        return;
    flitsim_engine_fence(engine);
    for (uint64_t step = 0; step <= program->steps; step++)
        if (releases[step] != NO_RELEASE)
            flitsim_engine_touch(engine, releases[step], line_at(engine, program->start, set, step),
                                 NULL);
    flitsim_engine_fence(engine);
}

/* A posted write is known to be visible only when a read has come back behind it. */
static void push_writes(struct engine *engine, uint64_t base, const struct set *set)
{
    for (uint64_t step = 0; step <= engine->program.steps; step++)
        flitsim_engine_touch(engine, OP_LOAD_UNCACHED, line_at(engine, base, set, step), NULL);
    flitsim_engine_fence(engine);
}

/* Whether the program may use both protocols, so that no order holds by itself. */
static bool mixes_protocols(const struct test_program *program)
{
    return program->protocol == TEST_ON_BOTH ||
           (program->protocol == TEST_ON_CACHE && program->is_virtual);
}

/* Verifying */

/* The bytes of the copy of the pattern that has the nth byte of the mask, up to four. */
static uint32_t copy_around(const struct test_program *program, const uint8_t line[LINE_BYTES],
                            unsigned nth)
{
    uint64_t first = nth - nth % program->pattern_bytes;
    uint64_t count = 0;
    uint32_t copy = 0;

    for (uint64_t mask = program->byte_mask; mask != 0; mask &= mask - 1, count++)
        if (count - first < min_u64(program->pattern_bytes, sizeof(copy)))
            copy |= (uint32_t)line[__builtin_ctzll(mask)] << 8 * (count - first);
    return copy;
}

/* The first log keeps the first mismatch until software clears the status. */
static void log_mismatch(struct engine *engine, uint64_t loop, unsigned byte,
                         const uint8_t expected[LINE_BYTES], const uint8_t observed[LINE_BYTES])
{
    const struct test_program *program = &engine->program;
    struct reg_file *regs = &engine->function->regs;
    unsigned nth = (unsigned)__builtin_popcountll(program->byte_mask & flitsim_ones(byte + 1)) - 1;

    flitsim_reg_set(regs, TEST_LATEST_EXPECTED, copy_around(program, expected, nth));
    flitsim_reg_set(regs, TEST_LATEST_OBSERVED, copy_around(program, observed, nth));
    if (flitsim_reg_get(regs, TEST_ERROR))
        return;
    flitsim_reg_set(regs, TEST_FIRST_EXPECTED, copy_around(program, expected, nth));
    flitsim_reg_set(regs, TEST_FIRST_OBSERVED, copy_around(program, observed, nth));
    flitsim_reg_set(regs, TEST_ERROR_BYTE, byte);
    flitsim_reg_set(regs, TEST_ERROR_LOOP, (uint8_t)loop);
    flitsim_reg_set(regs, TEST_ERROR, 1);
}

/* A read that has failed has brought ones. */
static bool check_lines(struct engine *engine, const struct set *set)
{
    const struct test_program *program = &engine->program;
    bool is_right = true;

    for (uint64_t step = 0; program->pattern_bytes > 0 && step <= program->steps; step++) {
        const uint8_t *observed = engine->lines[step].data;
        uint64_t left = program->byte_mask;
        uint8_t expected[LINE_BYTES];

        spread(program, set->pattern + step, expected);
        while (left != 0 && observed[__builtin_ctzll(left)] == expected[__builtin_ctzll(left)])
            left &= left - 1;
        if (left != 0)
            log_mismatch(engine, set->loop, (unsigned)__builtin_ctzll(left), expected, observed);
        is_right &= left == 0;
    }
    if (!is_right)
        flitsim_function_log(engine->function, RAS_INTERNAL, NULL);
    return is_right;
}

static void copy_lines(struct engine *engine, const struct set *set)
{
    const struct test_program *program = &engine->program;

    for (uint64_t step = 0; step <= program->steps; step++)
        if (engine->lines[step].is_good)
            flitsim_engine_write(engine, OP_STORE_ORDERED,
                                 line_at(engine, program->write_back, set, step),
                                 program->byte_mask, engine->lines[step].data);
    if (mixes_protocols(program))
        push_writes(engine, program->write_back, set);
    flitsim_engine_fence(engine);
}

static bool verify(struct engine *engine, const struct set *set)
{
    const struct test_program *program = &engine->program;
    enum operation read = engine->on_cache ? verify_reads[program->verify_by] : OP_LOAD_UNCACHED;

    for (uint64_t step = 0; step <= program->steps; step++)
        flitsim_engine_touch(engine, read, line_at(engine, program->start, set, step),
                             &engine->lines[step]);
    flitsim_engine_fence(engine);
    if (program->self_check)
        return engine->is_aborted || check_lines(engine, set);
    copy_lines(engine, set);
    return true;
}

/* The flag of algorithm 2 ends with its line. */
static void raise_flag(struct engine *engine, const struct set *set)
{
    const struct test_program *program = &engine->program;
    uint64_t offset = program->write_back % LINE_BYTES;
    uint8_t line[LINE_BYTES + TEST_FLAG_BYTES] = { 0 };

    flitsim_store_le32(line + offset, (uint32_t)set->number);
    if (mixes_protocols(program) && program->is_virtual)
        push_writes(engine, program->start, set);
    flitsim_engine_write(engine, OP_STORE_ORDERED, program->write_back - offset,
                         flitsim_ones(TEST_FLAG_BYTES) << offset, line);
    if (mixes_protocols(program))
        flitsim_engine_touch(engine, OP_LOAD_UNCACHED, program->write_back - offset, NULL);
    flitsim_engine_fence(engine);
}

/* Loops */

static void choose_clean_evictions(struct engine *engine, uint64_t write_by)
{
    static const uint8_t requests[] = {
        [WRITE_BY_ITOM_WR] = CLEAN_EVICT,
        [WRITE_BY_MEM_WR] = CLEAN_EVICT_NO_DATA,
    };

    if (flitsim_program_uses_cache(&engine->program))
        engine->controls->accelerator->agent->clean_eviction =
            write_by < COUNT_OF(requests) ? requests[write_by] : 0;
}

/* With both protocols they take turns by sets, and each loop begins with the other. */
bool flitsim_engine_run_loop(struct engine *engine, uint64_t loop)
{
    const struct test_program *program = &engine->program;
    struct set set = { .loop = loop, .pattern = program->pattern };
    bool is_right = true;

    choose_clean_evictions(engine, program->write_by);
    for (; set.number < flitsim_program_sets(program) && is_right && !engine->is_aborted;
         set.number++) {
        flitsim_task_sleep(engine->task, TEST_TICK_PS);
        engine->on_cache = program->protocol == TEST_ON_BOTH ? (loop + set.number) % 2 == 0
                                                             : program->protocol == TEST_ON_CACHE;
        execute(engine, &set);
        if (program->algorithm == ALGORITHM_2) {
            raise_flag(engine, &set);
            set.pattern++;
        } else {
            is_right = verify(engine, &set);
            set.pattern += program->pattern_goes_on * (program->steps + 1);
        }
        set.offset_bytes += program->set_offset * LINE_BYTES;
    }
    choose_clean_evictions(engine, WRITE_BY_ANY);
    return is_right;
}
