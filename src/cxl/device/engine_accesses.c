/* The accesses of the test engine, and the ways that they take. */
#include "cxl/device/engine_internal.h"
#include "cxl/io/dma.h"
#include "cxl/wire/ats.h"

#define MOST_OPEN 32U

/* The cache keeps the last line for itself. */
#define PHYSICAL_END ((UINT64_C(1) << ADDRESS_BITS) - LINE_BYTES)

struct move {
    struct access access;
    struct engine *engine;
    struct engine_line *into; /* or NULL */
};

/* Ways */

static struct memory *new_dma(const struct engine *engine, bool translated)
{
    const struct function_setup *setup = &engine->function->setup;

    return flitsim_dma_new(&(struct dma_setup){
        .transactor = setup->transactor,
        .enabled = &setup->transactor->settings.bus_master,
        .latency_ps = setup->latency_ps,
        .translated = translated,
    });
}

static bool add_virtual_ways(struct engine *engine, struct memory *cache)
{
    const struct function_setup *setup = &engine->function->setup;
    struct dtlb **dtlb = &engine->controls->dtlb;
    struct virtual_setup way = { .page_shift = ATS_LEAST_PAGE_SHIFT, .dma = new_dma(engine, true) };
    struct memory **ways = engine->ways[true];

    if (*dtlb == NULL)
        *dtlb = flitsim_dtlb_new(setup->transactor, setup->io.dtlb_entries, setup->latency_ps);
    if (*dtlb == NULL || way.dma == NULL)
        return false;
    ways[false] = flitsim_dtlb_add_user(*dtlb, &way);
    way.cache = cache;
    ways[true] = flitsim_dtlb_add_user(*dtlb, &way);
    return ways[false] != NULL && ways[true] != NULL;
}

bool flitsim_engine_add_ways(struct engine *engine)
{
    const struct accelerator *accelerator = engine->controls->accelerator;
    struct memory *cache = accelerator != NULL ? &accelerator->agent->memory : NULL;
    struct memory **ways = engine->ways[engine->program.is_virtual];

    if (ways[false] != NULL)
        return true;
    if (engine->program.is_virtual)
        return add_virtual_ways(engine, cache);
    ways[false] = new_dma(engine, false);
    ways[true] = cache;
    return ways[false] != NULL;
}

/* Accesses */

static void end_move(struct access *access)
{
    struct move *move = CONTAINER_OF(access, struct move, access);
    struct engine *engine = move->engine;
    bool is_good = access->result == ACCESS_DONE;

    if (move->into != NULL && is_good) {
        memcpy(move->into->data, access->data, LINE_BYTES);
        move->into->is_good = true;
    }
    flitsim_function_count(engine->function, COUNT_ACCESSES,
                           (access->write ? COUNTED_WRITE : COUNTED_READ) |
                               (is_good ? 0 : COUNTED_FAILURE));
    flitsim_pool_give(&engine->moves, move);
    engine->open--;
    flitsim_beacon_light(&engine->news);
}

static void await_room(struct engine *engine, unsigned most_open)
{
    while (engine->open > most_open)
        (void)flitsim_task_wait(engine->task, &engine->news, NEVER);
}

void flitsim_engine_fence(struct engine *engine)
{
    await_room(engine, 0);
}

static void submit(struct engine *engine, struct memory *way, const struct move *wanted)
{
    if (engine->moves.arena == NULL)
        engine->moves = POOL_OF(struct move, &engine->sim->arena);

    struct move *move = flitsim_pool_take(&engine->moves);

    if (move == NULL) {
        flitsim_halt_memory(engine->sim);
        return;
    }
    *move = *wanted;
    move->engine = engine;
    move->access.complete = end_move;
    flitsim_journey_begin(&move->access.journey, flitsim_now(engine->sim));
    engine->open++;
    flitsim_submit(way, &move->access);
}

/* An address that no message can carry is left out. */
static void issue(struct engine *engine, const struct move *wanted)
{
    bool is_virtual = engine->program.is_virtual;

    await_room(engine, MOST_OPEN - 1);
    if (!engine->is_aborted && (is_virtual || wanted->access.address < PHYSICAL_END))
        submit(engine, engine->ways[is_virtual][engine->on_cache], wanted);
}

/* A TLP writes bytes that adjoin, and a translation may send any access that way. */
void flitsim_engine_write(struct engine *engine, enum operation operation, uint64_t address,
                          uint64_t mask, const uint8_t data[LINE_BYTES])
{
    bool may_have_gaps = engine->on_cache && !engine->program.is_virtual;
    struct move move = { .access = { address, .write = true, .operation = (uint8_t)operation } };

    memcpy(move.access.data, data, LINE_BYTES);
    for (; mask != 0; mask &= ~move.access.mask) {
        uint64_t first_run = mask & ~(mask + (mask & -mask));

        move.access.mask = may_have_gaps ? mask : first_run;
        issue(engine, &move);
    }
}

void flitsim_engine_touch(struct engine *engine, enum operation operation, uint64_t address,
                          struct engine_line *into)
{
    if (into != NULL) {
        flitsim_line_ruin(into->data);
        into->is_good = false;
    }
    issue(engine,
          &(struct move){ { address, WHOLE_LINE, .operation = (uint8_t)operation }, .into = into });
}

void flitsim_engine_flush_cache(struct engine *engine)
{
    if (!flitsim_device_has_cache(engine->controls))
        return;
    submit(engine, &engine->controls->accelerator->agent->memory,
           &(struct move){ .access = { .mask = WHOLE_LINE, .operation = OP_FLUSH_CACHE } });
    flitsim_engine_fence(engine);
}
