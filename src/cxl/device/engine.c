/* What the test engine runs, and when. */
#include "cxl/device/engine_internal.h"

static uint64_t get(const struct function *function, unsigned field)
{
    return flitsim_reg_get(&function->regs, field);
}

static void await_news(struct engine *engine)
{
    (void)flitsim_task_wait(engine->task, &engine->news, NEVER);
}

/* It stays here until software clears the bit. */
static void heed_flush(struct engine *engine)
{
    while (get(engine->function, TEST_FLUSH_CACHE)) {
        if (engine->has_flushed) {
            await_news(engine);
        } else {
            engine->has_flushed = true;
            flitsim_engine_flush_cache(engine);
        }
    }
}

static void run_program(struct engine *engine)
{
    const struct test_program *program = &engine->program;

    engine->program = engine->next;
    engine->next.algorithm = ALGORITHM_NONE;
    engine->is_stopping = engine->is_aborted = false;
    if (!flitsim_engine_add_ways(engine)) {
        flitsim_halt_memory(engine->sim);
        return;
    }
    for (uint64_t loop = 0; program->loops == 0 || loop < program->loops; loop++) {
        heed_flush(engine);
        if (engine->is_stopping || !flitsim_engine_run_loop(engine, loop) || engine->is_aborted)
            return;
        flitsim_function_count(engine->function, COUNT_LOOPS, 0);
    }
}

static void serve(struct task *task, void *context)
{
    struct engine *engine = context;

    engine->task = task;
    for (;;) {
        heed_flush(engine);
        engine->function->test.is_running = engine->next.algorithm != ALGORITHM_NONE;
        if (engine->function->test.is_running)
            run_program(engine);
        else
            await_news(engine);
    }
}

/* NULL when memory has run out, which halts the simulation. */
static struct engine *new_engine(struct device_controls *controls)
{
    struct transactor *transactor = controls->function->setup.transactor;
    struct sim *sim = transactor->sim;
    struct engine *engine = ARENA_NEW(&sim->arena, struct engine);

    if (engine == NULL) {
        flitsim_halt_memory(sim);
        return NULL;
    }
    engine->controls = controls;
    engine->function = controls->function;
    engine->sim = sim;
    engine->tasks.sim = sim;
    engine->random = flitsim_random_stream(sim->seed, transactor->port->user.name, "engine");
    flitsim_task_start(&engine->tasks, serve, engine);
    return engine;
}

#define LATCH(member, field) .member = get(engine->function, field),

/* A reserved value in any field changes nothing. */
static void follow_algorithm(struct engine *engine)
{
    struct test_program program = { TEST_PROGRAM_FIELDS(LATCH) };

    if (program.algorithm == engine->algorithm)
        return;
    engine->algorithm = program.algorithm;
    for (const struct program_filter *filter = engine->controls->program_filters; filter != NULL;
         filter = filter->next)
        filter->change(&program);
    if (program.algorithm != ALGORITHM_NONE && !flitsim_engine_accepts(engine, &program))
        return;
    engine->next = program;
    engine->is_stopping = true;
    engine->function->test.is_running |= program.algorithm != ALGORITHM_NONE;
}

void flitsim_engine_govern(struct device_controls *controls)
{
    const struct function *function = controls->function;

    if (controls->engine == NULL &&
        (get(function, TEST_ALGORITHM) != ALGORITHM_NONE || get(function, TEST_FLUSH_CACHE)))
        controls->engine = new_engine(controls);
    if (controls->engine == NULL)
        return;
    follow_algorithm(controls->engine);
    controls->engine->has_flushed &= get(function, TEST_FLUSH_CACHE) != 0;
    flitsim_beacon_light(&controls->engine->news);
}

void flitsim_engine_abort(struct device_controls *controls)
{
    struct engine *engine = controls->engine;

    if (engine == NULL)
        return;
    engine->next.algorithm = ALGORITHM_NONE;
    engine->is_stopping = engine->is_aborted = true;
}
