/* Joins a stream to the parser of its format, and hands out the records in batches. */
#include "workload/trace/trace.h"

#include <string.h>

#include "workload/trace/detect.h"
#include "workload/trace/lines.h"

#define BATCH_RECORDS 256U

/* A batch ends here even without an access, so that the caller always gets its turn. */
#define BATCH_ENTRIES 65536U

struct trace {
    struct arena arena; /* owns this struct too */
    struct stream stream;
    const struct format *format;
    struct parser parser;
    enum flitsim_status failure;

    const struct trace_record *unread; /* up to parser.out */
    struct trace_record batch[BATCH_RECORDS + MAX_RECORDS_PER_ENTRY];
};

static enum flitsim_status find_format(const char *name, struct location at,
                                       const struct format **format, flitsim_error **err)
{
    struct text text = { 0 };

    for (size_t id = 0; id < FORMAT_COUNT; id++) {
        *format = &flitsim_trace_formats[id];
        if (strcmp(name, (*format)->traits.format) == 0)
            return FLITSIM_OK;
    }
    flitsim_text_printf(&text, "unknown trace format \"%s\"; use one of ", name);
    flitsim_list_trace_formats(&text);
    return flitsim_trace_fail_with(&text, at, err);
}

/* Binary comes first, because a ChampSim trace may start like a byte order mark. */
static enum flitsim_status settle_format(struct trace *trace, flitsim_error **err)
{
    struct stream *stream = &trace->stream;

    TRY(flitsim_stream_want(stream, MAX_MAGIC_BYTES, err));
    if (flitsim_stream_held(stream) == 0)
        return flitsim_stream_fail(err, stream, "the trace is empty%s",
                                   stream->is_file ? "" : "; check the command that writes it");
    if (trace->format == NULL)
        TRY(flitsim_detect_binary(stream, &trace->format, err));
    if (trace->format != NULL && trace->format->parse_record != NULL)
        return FLITSIM_OK;

    const struct codec *codec = flitsim_codec_of_text(stream->next, flitsim_stream_held(stream));
    if (codec != NULL)
        TRY(flitsim_stream_decode(stream, &trace->arena, codec, err));
    if (trace->format == NULL)
        TRY(flitsim_detect_text(stream, &trace->parser.entry, &trace->format, err));
    return FLITSIM_OK;
}

static enum flitsim_status start(struct trace *trace, const struct trace_options *options,
                                 struct location at, flitsim_error **err)
{
    if (options->format != NULL)
        TRY(find_format(options->format, at, &trace->format, err));
    TRY(flitsim_stream_open(&trace->stream, &trace->arena, options->path, "trace", at,
                            options->stop, err));
    TRY(settle_format(trace, err));

    trace->parser.format_certain = options->format != NULL;
    trace->parser.clock_hz =
        options->clock_hz != 0 ? options->clock_hz : trace->format->default_clock_hz;
    trace->parser.out = trace->batch;
    trace->unread = trace->batch;
    return FLITSIM_OK;
}

enum flitsim_status flitsim_trace_open(const struct trace_options *options, struct location at,
                                       struct trace **out, flitsim_error **err)
{
    struct arena arena = { 0 };
    struct trace *trace = ARENA_NEW(&arena, struct trace);

    *out = NULL;
    if (trace == NULL)
        return flitsim_fail_memory(err);
    trace->arena = arena;

    enum flitsim_status status = start(trace, options, at, err);
    if (status == FLITSIM_OK)
        *out = trace;
    else
        flitsim_trace_close(trace);
    return status;
}

static enum flitsim_status parse_next_line(struct trace *trace, flitsim_error **err)
{
    const struct format *format = trace->format;
    struct parser *parser = &trace->parser;
    struct line line;

    TRY(flitsim_lines_next(&trace->stream, &parser->entry, &line, err));
    parser->ended = line.start == NULL;
    if (parser->ended || format->parse_line(parser, &line))
        return FLITSIM_OK;

    struct text text = { 0 };
    flitsim_scan_explain(&line, &text);
    flitsim_text_printf(&text, "; a %s line is %s", format->traits.format, format->shape);
    return flitsim_trace_fail_with(&text, (struct location){ trace->stream.name, parser->entry, 0 },
                                   err);
}

static enum flitsim_status refuse_idle_trace(const struct trace *trace, flitsim_error **err)
{
    const char *remedy = trace->format->no_access_remedy;

    return flitsim_stream_fail(err, &trace->stream, "the %s trace has no memory access; %s",
                               trace->format->traits.format,
                               remedy != NULL ? remedy : "expected at least one read or write");
}

/* Where a batch ends depends on the content alone, never on how a pipe cut it up. */
static enum flitsim_status fill_batch(struct trace *trace, size_t wanted, flitsim_error **err)
{
    const struct format *format = trace->format;
    struct parser *parser = &trace->parser;
    const struct trace_record *full = trace->batch + min_u64(wanted, BATCH_RECORDS);
    uint64_t last_entry = parser->entry + BATCH_ENTRIES;

    trace->unread = trace->batch;
    parser->out = trace->batch;
    while (!parser->ended) {
        if (format->skim != NULL)
            format->skim(parser, &trace->stream, full, last_entry);
        if (parser->out >= full || parser->entry >= last_entry)
            break;
        TRY(format->parse_record != NULL ? format->parse_record(parser, &trace->stream, err)
                                         : parse_next_line(trace, err));
    }

    if (parser->ended && parser->counts.reads + parser->counts.writes == 0)
        return refuse_idle_trace(trace, err);
    if (parser->out == trace->batch && (!parser->ended || parser->instructions != 0))
        flitsim_parser_give(parser, TRACE_COMPUTE, 0, 0);
    return FLITSIM_OK;
}

enum flitsim_status flitsim_trace_read(struct trace *trace, struct trace_record *records,
                                       size_t capacity, size_t *count, flitsim_error **err)
{
    assert(capacity > 0);
    *count = 0;
    /* Going on would skip the fault, and so pass for a shorter trace. */
    if (trace->failure != FLITSIM_OK)
        return flitsim_fail(err, trace->failure, (struct location){ .file = trace->stream.name },
                            "reading has stopped after an earlier error");
    if (trace->unread == trace->parser.out) {
        trace->failure = fill_batch(trace, capacity, err);
        TRY(trace->failure);
    }
    *count = min_u64(capacity, (uint64_t)(trace->parser.out - trace->unread));
    memcpy(records, trace->unread, *count * sizeof(*records));
    trace->unread += *count;
    return FLITSIM_OK;
}

struct trace_traits flitsim_trace_traits(const struct trace *trace)
{
    return trace->format->traits;
}

struct trace_counts flitsim_trace_counts(const struct trace *trace)
{
    return trace->parser.counts;
}

bool flitsim_trace_can_reopen(const struct trace *trace)
{
    return trace->stream.is_file;
}

void flitsim_trace_close(struct trace *trace)
{
    if (trace == NULL)
        return;
    struct arena arena = trace->arena;
    flitsim_arena_free(&arena);
}
