#include "workload/cache.h"

enum line_state {
    CLEAN,
    DIRTY,
};

/* A fill or a write-back. */
struct transfer {
    struct access access;
    struct cache *cache;
    size_t way;
    struct fifo waiting; /* for a fill */
    uint64_t serial;     /* of a write-back: how many there were before */
};

struct flush {
    struct fifo_node node;
    struct line_set lines;
    struct join *join;
    size_t way;          /* how far it has come */
    uint64_t end_serial; /* once it is through: it waits for the write-backs before this one */
    uint64_t awaited;    /* and so many of those are in flight */
};

/* The cache's delay is spent here, after any fill. */
static void answer(struct cache *cache, struct access *access, enum access_result result)
{
    uint64_t due_ps = flitsim_now(cache->sim) + cache->config.latency_ps;

    access->result = result;
    flitsim_journey_mark(&access->journey, STAGE_CACHE, due_ps);
    flitsim_delay_line_add(&cache->answers, access, due_ps);
}

static void perform(struct cache *cache, struct access *access, size_t way)
{
    if (access->write) {
        flitsim_line_merge(cache->array.data[way], access->data, access->mask);
        cache->array.ways[way].state = DIRTY;
    } else {
        memcpy(access->data, cache->array.data[way], LINE_BYTES);
    }
    answer(cache, access, ACCESS_DONE);
}

static void retry_blocked(struct cache *cache);

/* Nobody waits for a write-back, so its failure must show when the line is next read. */
RARELY_RUN static void note_fate(struct cache *cache, const struct access *writeback)
{
    if (writeback->result == ACCESS_DONE) {
        flitsim_map_remove(&cache->lost, writeback->address);
        return;
    }
    uint64_t *entry = flitsim_map_put(&cache->lost, writeback->address);

    if (entry != NULL)
        *entry = 1;
    else
        flitsim_halt_memory(cache->sim);
}

static void written_back(struct access *access)
{
    struct transfer *writeback = CONTAINER_OF(access, struct transfer, access);
    struct cache *cache = writeback->cache;

    if (UNLIKELY(access->result != ACCESS_DONE || cache->lost.entries != NULL))
        note_fate(cache, access);
    if (UNLIKELY(!flitsim_fifo_empty(&cache->flushes))) {
        struct flush *flush = FIFO_HEAD(&cache->flushes, struct flush);
        flush->awaited -= writeback->serial < flush->end_serial;
    }
    cache->writebacks--;
    flitsim_pool_give(&cache->transfers, writeback);
    retry_blocked(cache);
}

/* A line that came with an error fails the accesses that waited for it, and is not kept. But a
 * store to all of a poisoned line needs none of its data. Returns whether there was one. */
RARELY_RUN static bool fail_waiters(struct cache *cache, struct transfer *fill)
{
    enum access_result result = fill->access.result;

    while (!flitsim_fifo_empty(&fill->waiting)) {
        struct access *waiter = FIFO_HEAD(&fill->waiting, struct access);

        if (result == ACCESS_POISONED && waiter->write && waiter->mask == WHOLE_LINE)
            return true;
        flitsim_fifo_pop(&fill->waiting);
        flitsim_journey_follow(&waiter->journey, &fill->access.journey);
        if (!waiter->write)
            memcpy(waiter->data, fill->access.data, LINE_BYTES);
        answer(cache, waiter, result);
    }
    return false;
}

static void filled(struct access *access)
{
    struct transfer *fill = CONTAINER_OF(access, struct transfer, access);
    struct cache *cache = fill->cache;

    flitsim_cache_pin(&cache->array, fill->way, NULL);
    if (UNLIKELY(flitsim_map_get(&cache->lost, access->address) != 0) &&
        access->result == ACCESS_DONE) {
        access->result = ACCESS_POISONED;
        flitsim_line_ruin(access->data);
    }
    if (LIKELY(access->result == ACCESS_DONE) || fail_waiters(cache, fill))
        memcpy(cache->array.data[fill->way], access->data, LINE_BYTES);
    else
        flitsim_cache_vacate(&cache->array, fill->way);

    while (!flitsim_fifo_empty(&fill->waiting)) {
        struct access *waiter = FIFO_POP(&fill->waiting, struct access);
        flitsim_journey_follow(&waiter->journey, &access->journey);
        perform(cache, waiter, fill->way);
    }
    cache->fills--;
    flitsim_pool_give(&cache->transfers, fill);
    retry_blocked(cache);
}

/* Fills the way, or writes it back. NULL when memory has run out. */
static struct transfer *start_transfer(struct cache *cache, size_t way, bool write)
{
    struct transfer *transfer = flitsim_pool_take(&cache->transfers);

    if (transfer == NULL) {
        flitsim_halt_memory(cache->sim);
        return NULL;
    }
    transfer->cache = cache;
    transfer->way = way;
    transfer->waiting = (struct fifo){ 0 };
    transfer->access.address = flitsim_cache_address(&cache->array, way);
    transfer->access.mask = WHOLE_LINE;
    transfer->access.write = write;
    transfer->access.complete = write ? written_back : filled;
    if (write)
        memcpy(transfer->access.data, cache->array.data[way], LINE_BYTES);
    flitsim_journey_begin(&transfer->access.journey, flitsim_now(cache->sim));
    flitsim_submit(cache->below, &transfer->access);
    return transfer;
}

/* Returns false if the way is dirty and there is no room for its write-back. */
static inline bool write_back(struct cache *cache, size_t way)
{
    if (cache->array.ways[way].state != DIRTY)
        return true;
    struct transfer *writeback =
        cache->writebacks < cache->config.misses ? start_transfer(cache, way, true) : NULL;

    if (writeback == NULL)
        return false;
    writeback->serial = cache->stats.writebacks++;
    cache->writebacks++;
    return true;
}

/* The way that will hold the line, or NO_WAY if there is no room for another miss. */
static size_t start_miss(struct cache *cache, uint64_t address)
{
    size_t way = flitsim_cache_victim(&cache->array, address);

    if (way == NO_WAY || cache->fills == cache->config.misses || !write_back(cache, way))
        return NO_WAY;
    flitsim_cache_assign(&cache->array, way, address);
    cache->array.ways[way].state = CLEAN;
    flitsim_cache_pin(&cache->array, way, start_transfer(cache, way, false));
    cache->fills++;
    cache->stats.misses++;
    return way;
}

static size_t way_for(struct cache *cache, uint64_t address)
{
    size_t way = flitsim_cache_find(&cache->array, address);

    if (way == NO_WAY)
        return start_miss(cache, address);
    flitsim_cache_touch(&cache->array, way);
    cache->stats.hits++;
    return way;
}

static void serve(struct cache *cache, struct access *access, size_t way)
{
    struct transfer *fill = cache->array.ways[way].pending;

    if (fill == NULL)
        perform(cache, access, way);
    else
        flitsim_fifo_push(&fill->waiting, &access->node);
}

/* Goes as far as there is room. Returns whether the flush is over. */
static bool advance_flush(struct cache *cache, struct flush *flush)
{
    struct cache_array *array = &cache->array;

    for (; flush->way < array->sets * array->ways_per_set; flush->way++) {
        if (!flitsim_cache_is_occupied(array, flush->way) ||
            !flitsim_line_set_has(&flush->lines, flitsim_cache_address(array, flush->way)))
            continue;
        if (array->ways[flush->way].pending != NULL || !write_back(cache, flush->way))
            return false;
        flitsim_cache_vacate(array, flush->way);
    }
    if (flush->end_serial == 0) {
        flush->end_serial = cache->stats.writebacks;
        flush->awaited = cache->writebacks;
    }
    return flush->awaited == 0;
}

RARELY_RUN static void advance_flushes(struct cache *cache)
{
    while (!flitsim_fifo_empty(&cache->flushes) &&
           advance_flush(cache, FIFO_HEAD(&cache->flushes, struct flush))) {
        struct flush *flush = FIFO_POP(&cache->flushes, struct flush);

        flitsim_join_end_job(flush->join);
        flitsim_pool_give(&cache->flush_pool, flush);
    }
}

static void retry_blocked(struct cache *cache)
{
    if (UNLIKELY(!flitsim_fifo_empty(&cache->flushes)))
        advance_flushes(cache);
    while (!flitsim_fifo_empty(&cache->blocked)) {
        size_t way = way_for(cache, FIFO_HEAD(&cache->blocked, struct access)->address);
        if (way == NO_WAY)
            return;
        struct access *access = FIFO_POP(&cache->blocked, struct access);
        flitsim_journey_mark(&access->journey, STAGE_CACHE_WAIT, flitsim_now(cache->sim));
        serve(cache, access, way);
    }
}

static void submit(struct memory *memory, struct access *access)
{
    struct cache *cache = CONTAINER_OF(memory, struct cache, memory);
    size_t way = flitsim_fifo_empty(&cache->blocked) ? way_for(cache, access->address) : NO_WAY;

    if (way == NO_WAY)
        flitsim_fifo_push(&cache->blocked, &access->node);
    else
        serve(cache, access, way);
}

void flitsim_cache_flush(struct cache *cache, const struct line_set *lines, struct join *flushed)
{
    struct flush *flush = flitsim_pool_take(&cache->flush_pool);

    if (flush == NULL) {
        flitsim_halt_memory(cache->sim);
        return;
    }
    *flush = (struct flush){ .lines = *lines, .join = flushed };
    flitsim_join_add_job(flushed);
    flitsim_fifo_push(&cache->flushes, &flush->node);
    retry_blocked(cache);
}

static bool is_outside(void *lines, struct map_entry *line)
{
    return !flitsim_line_set_has(lines, line->key);
}

void flitsim_cache_forget(struct cache *cache, const struct line_set *lines)
{
    struct line_set forgotten = *lines;

    flitsim_map_sweep(&cache->lost, is_outside, &forgotten);
}

struct cache *flitsim_cache_new(struct sim *sim, const struct cache_config *config,
                                struct memory *below)
{
    struct cache *cache = ARENA_NEW(&sim->arena, struct cache);

    if (cache == NULL || !flitsim_arena_defer(&sim->arena, flitsim_map_free, &cache->lost) ||
        !flitsim_cache_array_init(&cache->array, &sim->arena, config->size_bytes, config->ways))
        return NULL;
    cache->memory.submit = submit;
    cache->below = below;
    cache->sim = sim;
    cache->config = *config;
    cache->transfers = POOL_OF(struct transfer, &sim->arena);
    cache->flush_pool = POOL_OF(struct flush, &sim->arena);
    flitsim_delay_line_init(&cache->answers, &sim->clock, flitsim_release_to_issuer, NULL);
    return cache;
}
