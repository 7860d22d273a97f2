/* Lets two simulations read one trace. A pipe can be read only once, yet a baseline needs it a
 * second time. The feed keeps the records that one reader has had and the other has not, so the
 * two simulations must take turns. */
#ifndef FLITSIM_WORKLOAD_FEED_H
#define FLITSIM_WORKLOAD_FEED_H

#include "base/pool.h"
#include "workload/source.h"
#include "workload/trace/trace.h"

#define FEED_READERS 2U
#define FEED_BATCH_RECORDS 256U

struct feed_batch {
    struct feed_batch *next;
    struct trace_counts counts; /* of the trace, up to the end of this batch */
    unsigned readers_left;
    size_t count; /* none at the end */
    struct trace_record records[FEED_BATCH_RECORDS];
};

struct feed_reader {
    struct feed *feed;
    struct feed_batch *batch; /* the one that it is in; NULL once it has left */
    uint64_t batches_read;
    struct trace_counts counts;
};

struct feed {
    struct trace *trace;
    struct trace_traits traits;
    struct pool batches;
    struct feed_reader readers[FEED_READERS];
    unsigned reader_count;
};

/* Opens a trace, which `arena` closes. */
enum flitsim_status flitsim_feed_open(struct arena *arena, const struct trace_options *options,
                                      struct location at, struct feed **out, flitsim_error **err);

/* Every reader joins before the first one reads. */
struct feed_reader *flitsim_feed_join(struct feed *feed);

/* Moves `reader->batch` on. */
enum flitsim_status flitsim_feed_advance(struct feed_reader *reader, flitsim_error **err);

/* The reader wants no more, so nothing is kept for it. */
void flitsim_feed_leave(struct feed_reader *reader);

/* The accesses of the trace, split at line boundaries. NULL when memory has run out. */
struct source *flitsim_trace_source_new(struct sim *sim, struct feed_reader *reader);

#endif
