#include "workload/feed.h"

static void close_trace(void *trace)
{
    flitsim_trace_close(trace);
}

enum flitsim_status flitsim_feed_open(struct arena *arena, const struct trace_options *options,
                                      struct location at, struct feed **out, flitsim_error **err)
{
    struct feed *feed = ARENA_NEW(arena, struct feed);
    struct feed_batch *before_first = ARENA_NEW(arena, struct feed_batch);

    if (feed == NULL || before_first == NULL)
        return flitsim_fail_memory(err);
    TRY(flitsim_trace_open(options, at, &feed->trace, err));
    if (!flitsim_arena_defer(arena, close_trace, feed->trace))
        return flitsim_fail_memory(err);
    feed->traits = flitsim_trace_traits(feed->trace);
    feed->batches = POOL_OF(struct feed_batch, arena);
    for (size_t i = 0; i < FEED_READERS; i++)
        feed->readers[i] = (struct feed_reader){ .feed = feed, .batch = before_first };
    *out = feed;
    return FLITSIM_OK;
}

struct feed_reader *flitsim_feed_join(struct feed *feed)
{
    struct feed_reader *reader = &feed->readers[feed->reader_count];

    assert(feed->reader_count < FEED_READERS);
    feed->reader_count++;
    reader->batch->readers_left++;
    return reader;
}

/* Returns the batch after it. */
static struct feed_batch *let_go(struct feed *feed, struct feed_batch *batch)
{
    struct feed_batch *next = batch->next;

    if (--batch->readers_left == 0)
        flitsim_pool_give(&feed->batches, batch);
    return next;
}

/* A batch is always full, however a pipe delivers it, so that its counts depend on the trace
 * alone. */
static enum flitsim_status fill(struct feed *feed, struct feed_batch *batch, flitsim_error **err)
{
    size_t count = 0;

    batch->count = 0;
    do {
        TRY(flitsim_trace_read(feed->trace, batch->records + batch->count,
                               FEED_BATCH_RECORDS - batch->count, &count, err));
        batch->count += count;
    } while (count > 0 && batch->count < FEED_BATCH_RECORDS);
    batch->counts = flitsim_trace_counts(feed->trace);
    return FLITSIM_OK;
}

enum flitsim_status flitsim_feed_advance(struct feed_reader *reader, flitsim_error **err)
{
    struct feed *feed = reader->feed;

    if (reader->batch->next == NULL) {
        struct feed_batch *batch = flitsim_pool_take(&feed->batches);
        if (batch == NULL)
            return flitsim_fail_memory(err);
        TRY(fill(feed, batch, err));
        batch->next = NULL;
        batch->readers_left = feed->reader_count;
        reader->batch->next = batch;
    }
    reader->batch = let_go(feed, reader->batch);
    reader->batches_read++;
    reader->counts = reader->batch->counts;
    return FLITSIM_OK;
}

void flitsim_feed_leave(struct feed_reader *reader)
{
    if (reader->batch == NULL)
        return;
    reader->feed->reader_count--;
    while (reader->batch != NULL)
        reader->batch = let_go(reader->feed, reader->batch);
}
