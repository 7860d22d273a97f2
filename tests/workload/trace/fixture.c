/* The helpers of the trace tests. */
#include "workload/trace/fixture.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define ZLIB_CONST
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include "base/random.h"

#define MAX_CAPACITY 1000U
#define DESCRIBED_RECORDS 16U

static void describe(struct text *text, const struct trace_record *record)
{
    if (record->op == TRACE_COMPUTE)
        flitsim_text_printf(text, " C");
    else
        flitsim_text_printf(text, " %c %" PRIx64, "RW"[record->op], record -> address);
    if (record->size != 0)
        flitsim_text_printf(text, ",%" PRIu32, record->size);
    if (record->time_ps != 0)
        flitsim_text_printf(text, " @%" PRIu64, record->time_ps);
    if (record->instructions != 0)
        flitsim_text_printf(text, " +%" PRIu64, record->instructions);
}

static void note(struct outcome *outcome, struct text *text, const struct trace_record *record)
{
    const uint64_t fields[] = { record->address, record->time_ps, record->instructions,
                                record->size, record->op };

    assert_true(record->size <= MAX_TRACE_ACCESS_BYTES);
    assert_true(record->address + record->size >= record->address);
    assert_true(record->time_ps <= (outcome->traits.has_time ? MAX_TIME_PS : 0));
    assert_true(outcome->traits.has_instructions || record->instructions == 0);

    if (outcome->records < DESCRIBED_RECORDS) {
        flitsim_text_printf(text, "%s", outcome->records == 0 ? ":" : ";");
        describe(text, record);
    }
    outcome->records++;
    outcome->instructions += record->instructions;
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        outcome->digest = flitsim_mix(outcome->digest + fields[i] + 1);
}

static enum flitsim_status drain(struct trace *trace, size_t capacity, struct outcome *outcome,
                                 struct text *text, flitsim_error **err)
{
    struct trace_record records[MAX_CAPACITY];
    uint64_t given[TRACE_COMPUTE + 1] = { 0 };
    size_t count = 0;

    outcome->traits = flitsim_trace_traits(trace);
    outcome->can_reopen = flitsim_trace_can_reopen(trace);
    flitsim_text_printf(text, "%s", outcome->traits.format);
    do {
        TRY(flitsim_trace_read(trace, records, capacity, &count, err));
        assert_true(count <= capacity);
        for (size_t i = 0; i < count; i++) {
            note(outcome, text, &records[i]);
            given[records[i].op]++;
        }
    } while (count != 0);

    outcome->counts = flitsim_trace_counts(trace);
    assert_int_equal(outcome->counts.reads, given[TRACE_READ]);
    assert_int_equal(outcome->counts.writes, given[TRACE_WRITE]);
    return FLITSIM_OK;
}

struct outcome read_path(const char *path, struct reading how)
{
    struct trace_options options = { path, how.format, how.clock_hz, how.stop };
    size_t capacity = how.capacity != 0 ? how.capacity : MAX_CAPACITY;
    struct outcome outcome = { 0 };
    struct text text = { 0 };
    struct trace *trace = NULL;
    flitsim_error *err = NULL;

    outcome.status =
        flitsim_trace_open(&options, (struct location){ "s.yaml", 7, 3 }, &trace, &err);
    if (outcome.status == FLITSIM_OK)
        outcome.status = drain(trace, capacity, &outcome, &text, &err);
    if (outcome.status != FLITSIM_OK) {
        const char *location = flitsim_error_location(err);
        const char *slash = strrchr(location, '/');
        struct trace_record record;
        size_t count = 0;

        flitsim_text_free(&text);
        flitsim_text_printf(&text, "%s: %s", slash != NULL ? slash + 1 : location,
                            flitsim_error_message(err));
        if (trace != NULL)
            assert_int_equal(flitsim_trace_read(trace, &record, 1, &count, NULL), outcome.status);
    }
    snprintf(outcome.text, sizeof(outcome.text), "%s", flitsim_text_string(&text));
    flitsim_text_free(&text);
    flitsim_error_free(err);
    flitsim_trace_close(trace);
    return outcome;
}

struct outcome read_bytes(const void *bytes, size_t length, struct reading how)
{
    char folder[] = "trace-test-XXXXXX";
    char path[128];

    assert_non_null(mkdtemp(folder));
    snprintf(path, sizeof(path), "%s/%s", folder, how.name != NULL ? how.name : "trace");
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, length, file), length);
    assert_int_equal(fclose(file), 0);

    struct outcome outcome = read_path(path, how);
    unlink(path);
    rmdir(folder);
    return outcome;
}

struct outcome read_built(const struct text *trace)
{
    return read_bytes(flitsim_text_string(trace), trace->length, PLAINLY);
}

static struct outcome read_example(const struct example *example)
{
    return read_bytes(example->trace, strlen(example->trace),
                      (struct reading){ .format = example->format });
}

void assert_examples_read(const struct example *examples, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct outcome outcome = read_example(&examples[i]);

        assert_string_equal(outcome.text, examples[i].outcome);
    }
}

void assert_refused(struct outcome outcome, const char *start)
{
    if (outcome.status != FLITSIM_ERR_TRACE || strncmp(outcome.text, start, strlen(start)) != 0)
        fail_msg("got      %s\nexpected %s...", outcome.text, start);
}

void assert_examples_fail(const struct example *examples, size_t count)
{
    for (size_t i = 0; i < count; i++)
        assert_refused(read_example(&examples[i]), examples[i].outcome);
}

static size_t pack_gzip(uint8_t *packed, size_t room, const void *bytes, size_t length)
{
    z_stream gzip = { .next_in = bytes, .avail_in = (uInt)length, .avail_out = (uInt)room };

    gzip.next_out = packed;
    assert_int_equal(deflateInit2(&gzip, 1, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY),
                     Z_OK);
    assert_int_equal(deflate(&gzip, Z_FINISH), Z_STREAM_END);
    deflateEnd(&gzip);
    return room - gzip.avail_out;
}

static size_t pack_xz(uint8_t *packed, size_t room, const void *bytes, size_t length)
{
    size_t used = 0;

    assert_int_equal(
        lzma_easy_buffer_encode(0, LZMA_CHECK_CRC64, NULL, bytes, length, packed, &used, room),
        LZMA_OK);
    return used;
}

static size_t pack_zstd(uint8_t *packed, size_t room, const void *bytes, size_t length)
{
    ZSTD_CCtx *zstd = ZSTD_createCCtx();

    ZSTD_CCtx_setParameter(zstd, ZSTD_c_checksumFlag, 1); /* as the zstd command does */
    size_t used = ZSTD_compress2(zstd, packed, room, bytes, length);
    ZSTD_freeCCtx(zstd);
    assert_false(ZSTD_isError(used));
    return used;
}

void add_packed(struct text *out, enum packing packing, const void *bytes, size_t length)
{
    static size_t (*const packers[PACKINGS])(uint8_t *, size_t, const void *, size_t) = {
        [PACK_GZIP] = pack_gzip, [PACK_XZ] = pack_xz, [PACK_ZSTD] = pack_zstd
    };
    size_t room = 2 * length + KIB;
    uint8_t *packed = malloc(room);

    assert_non_null(packed);
    flitsim_text_append(out, (const char *)packed, packers[packing](packed, room, bytes, length));
    free(packed);
}

void add_repeated(struct text *out, const char *piece, size_t times)
{
    for (size_t i = 0; i < times; i++)
        flitsim_text_append(out, piece, strlen(piece));
}

void add_lackey_lines(struct text *out, size_t count)
{
    static const char *const prefixes[] = { " L", "I ", " S", "I ", " M", "I " };
    struct random random = flitsim_random_stream(1, "lackey", "lines");

    for (size_t i = 0; i < count; i++) {
        uint64_t shift = 1 + flitsim_random_below(&random, 63);
        uint64_t address = flitsim_random_next(&random) >> shift;
        uint64_t size = 1 + flitsim_random_below(&random, 128);

        flitsim_text_printf(out, "%s %08" PRIx64 ",%" PRIu64 "\n", prefixes[i % COUNT_OF(prefixes)],
                            address, size);
    }
}
