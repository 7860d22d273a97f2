/* Turns the records of a trace into accesses of one line each. */
#include "workload/feed.h"

#include "base/bits.h"

struct trace_source {
    struct source source;
    struct sim *sim;
    struct feed_reader *reader;
    size_t next_record;
    struct trace_record rest; /* what is left of the current record, if its size is not zero */
};

static bool take_record(struct trace_source *trace)
{
    struct feed_reader *reader = trace->reader;

    if (trace->next_record == reader->batch->count) {
        flitsim_error *error = NULL;
        enum flitsim_status status = flitsim_feed_advance(reader, &error);
        if (status != FLITSIM_OK) {
            flitsim_halt(trace->sim, status, error);
            return false;
        }
        trace->next_record = 0;
        if (reader->batch->count == 0)
            return false;
    }
    trace->rest = reader->batch->records[trace->next_record++];
    if (trace->rest.size == 0) {
        trace->rest.address &= ~(uint64_t)(LINE_BYTES - 1);
        trace->rest.size = LINE_BYTES;
    }
    return true;
}

static struct step split_off(struct trace_record *record)
{
    static const enum step_kind kinds[] = {
        [TRACE_READ] = STEP_LOAD,
        [TRACE_WRITE] = STEP_STORE,
        [TRACE_COMPUTE] = STEP_COMPUTE,
    };
    uint32_t offset = record->address % LINE_BYTES;
    uint32_t bytes = (uint32_t)min_u64(record->size, LINE_BYTES - offset);
    struct step step = {
        .address = record->address - offset,
        .mask = flitsim_ones(bytes) << offset,
        .time_ps = record->time_ps,
        .instructions = record->instructions,
        .bytes = bytes,
        .kind = kinds[record->op],
    };

    record->address += bytes;
    record->size -= bytes;
    record->instructions = 0;
    return step;
}

static size_t read_steps(struct source *source, struct step *steps, size_t capacity)
{
    struct trace_source *trace = CONTAINER_OF(source, struct trace_source, source);
    size_t count = 0;

    while (count < capacity && (trace->rest.size > 0 || take_record(trace)))
        steps[count++] = split_off(&trace->rest);
    return trace->sim->status == FLITSIM_OK ? count : 0;
}

struct source *flitsim_trace_source_new(struct sim *sim, struct feed_reader *reader)
{
    struct trace_source *trace = ARENA_NEW(&sim->arena, struct trace_source);

    if (trace == NULL)
        return NULL;
    trace->source = (struct source){
        .read = read_steps,
        .has_time = reader->feed->traits.has_time,
        .has_instructions = reader->feed->traits.has_instructions,
    };
    trace->sim = sim;
    trace->reader = reader;
    return &trace->source;
}
