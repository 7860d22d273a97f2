/* Builds traces in memory, reads them back, and describes the outcome as text. */
#ifndef FLITSIM_TESTS_WORKLOAD_TRACE_FIXTURE_H
#define FLITSIM_TESTS_WORKLOAD_TRACE_FIXTURE_H

#include "support/test.h"

#include "base/text.h"
#include "workload/trace/trace.h"

/* Zeroed, it reads a file named "trace" by its content. */
struct reading {
    const char *name;
    const char *format;
    uint64_t clock_hz;
    size_t capacity;
    const volatile sig_atomic_t *stop;
};

#define PLAINLY ((struct reading){ 0 })

struct outcome {
    enum flitsim_status status;
    struct trace_traits traits;
    struct trace_counts counts;
    bool can_reopen;
    uint64_t records;
    uint64_t instructions;
    uint64_t digest; /* of all the records */

    /* Either the format and the first records, "pin: R 10,8 @5 +2; W 20", with the address in hex,
     * then any size, time and instructions; or the error, "trace:3: message". */
    char text[1024];
};

/* These also check each record against the promises of trace.h. */
struct outcome read_path(const char *path, struct reading how);
struct outcome read_bytes(const void *bytes, size_t length, struct reading how);
struct outcome read_built(const struct text *trace);

/* A text trace, the `format` to give, and what comes of it. */
struct example {
    const char *trace;
    const char *format;
    const char *outcome;
};

/* Each outcome is the whole text. */
void assert_examples_read(const struct example *examples, size_t count);

/* Each outcome is the start of an error. */
void assert_examples_fail(const struct example *examples, size_t count);
void assert_refused(struct outcome outcome, const char *start);

enum packing {
    PACK_GZIP,
    PACK_XZ,
    PACK_ZSTD,
    PACKINGS,
};

/* Each of these adds to `out`. */
void add_packed(struct text *out, enum packing packing, const void *bytes, size_t length);
void add_repeated(struct text *out, const char *piece, size_t times);
void add_lackey_lines(struct text *out, size_t count);

/* Bytes from a string literal, which may hold NUL. */
#define ADD_BYTES(out, literal) flitsim_text_append(out, literal, sizeof(literal) - 1)

#endif
