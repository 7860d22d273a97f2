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

static void written_back(struct access *access)
{
    struct transfer *writeback = CONTAINER_OF(access, struct transfer, access);
    struct cache *cache = writeback->cache;

    cache->writebacks--;
    flitsim_pool_give(&cache->transfers, writeback);
    retry_blocked(cache);
}

/* A line that came with an error is not kept, and fails the accesses that waited for it. */
static void filled(struct access *access)
{
    struct transfer *fill = CONTAINER_OF(access, struct transfer, access);
    struct cache *cache = fill->cache;

    flitsim_cache_pin(&cache->array, fill->way, NULL);
    if (access->result == ACCESS_DONE)
        memcpy(cache->array.data[fill->way], access->data, LINE_BYTES);
    else
        flitsim_cache_vacate(&cache->array, fill->way);

    while (!flitsim_fifo_empty(&fill->waiting)) {
        struct access *waiter = FIFO_POP(&fill->waiting, struct access);
        flitsim_journey_follow(&waiter->journey, &access->journey);
        if (access->result == ACCESS_DONE)
            perform(cache, waiter, fill->way);
        else
            answer(cache, waiter, access->result);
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

/* The way that will hold the line, or NO_WAY if there is no room for another miss. */
static size_t start_miss(struct cache *cache, uint64_t address)
{
    size_t way = flitsim_cache_victim(&cache->array, address);

    if (way == NO_WAY || cache->fills == cache->config.misses)
        return NO_WAY;
    if (cache->array.ways[way].state == DIRTY) {
        if (cache->writebacks == cache->config.misses || start_transfer(cache, way, true) == NULL)
            return NO_WAY;
        cache->writebacks++;
        cache->stats.writebacks++;
    }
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

static void retry_blocked(struct cache *cache)
{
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

struct cache *flitsim_cache_new(struct sim *sim, const struct cache_config *config,
                                struct memory *below)
{
    struct cache *cache = ARENA_NEW(&sim->arena, struct cache);

    if (cache == NULL ||
        !flitsim_cache_array_init(&cache->array, &sim->arena, config->size_bytes, config->ways))
        return NULL;
    cache->memory.submit = submit;
    cache->below = below;
    cache->sim = sim;
    cache->config = *config;
    cache->transfers = POOL_OF(struct transfer, &sim->arena);
    flitsim_delay_line_init(&cache->answers, &sim->clock, flitsim_release_to_issuer, NULL);
    return cache;
}
