/* A coherent system from scenario text, whose caches take accesses straight from the test. Its
 * links run on bytes, and all its memory is under the monitor's eye. */
#ifndef FLITSIM_TESTS_CXL_BENCH_H
#define FLITSIM_TESTS_CXL_BENCH_H

#include "support/test.h"

#include "base/text.h"
#include "scenario/system.h"

#define KEPT_MESSAGES 8U

/* The links are in the order of the devices. */
#define BENCH_PARTS                                                                     \
    "components:\n"                                                                     \
    "  cpu: {kind: host, cores: 2, snoop_filter: 64, cache: 4KiB}\n"                    \
    "  a: {kind: type1, cache: 4KiB}\n"                                                 \
    "  b: {kind: type1, cache: 4KiB}\n"                                                 \
    "  gpu: {kind: type2, cache: 4KiB}\n"                                               \
    "  mem: {kind: type3}\n"                                                            \
    "links: {la: {ends: [cpu, a]}, lb: {ends: [cpu, b]}, lg: {ends: [cpu, gpu]}, lm: {" \
    "ends: [cpu, mem]}}\n"

/* What both ends of a link have sent since the last look. */
struct tap {
    struct port_filter filter;
    struct tap *shared; /* that of the host's end, which keeps the record */
    struct text words;
    size_t count;
    struct message messages[KEPT_MESSAGES]; /* the first ones */
};

/* A cache, and the tap on its link if it has one. */
struct party {
    struct bench *bench;
    struct agent *agent;
    struct link *link;
    struct tap *tap;
};

struct op {
    struct access access;
    struct atomic atomic;
    struct bench *bench;
    uint64_t begun_ps;
    uint64_t latency_ps;
    bool done;
    void (*then)(struct op *op); /* or NULL */
    void *context;
};

struct bench {
    struct scenario *scenario;
    struct system *system;
    struct sim *sim;
    struct domain *domain;
    struct tap (*taps)[DIRECTION_COUNT];
    uint64_t open_ops;
};

/* `settings` ends with NULL. The bench lasts until the next one, or until bench_teardown(). */
struct bench *bench_new(const char *text, const char *const *settings);
int bench_teardown(void **state);

/* The same with no taps, and the monitor checks only what the scenario shares. */
struct bench *bench_new_plain(const char *text, const char *const *settings, bool bytes);

/* Cuts a link or restores it. The registers at its ends are not told, so nothing is reset. */
void bench_cut(struct link *link, bool cut);

#define BENCH(...) bench_new(BENCH_PARTS, (const char *const[]){ __VA_ARGS__, NULL })

struct component *bench_part(const struct bench *bench, const char *name);
uint64_t bench_base(const struct bench *bench, const char *region);

/* A Type 3 device has a tap but no agent. */
struct party bench_device(struct bench *bench, const char *name);
struct party bench_core(struct bench *bench, const char *host, size_t core);

/* Runs until nothing moves. */
void bench_run(struct bench *bench);

/* The same, and fails on a violation or on an access that is left open. */
void bench_settle(struct bench *bench);

/* An access whose data bytes are all `fill`. Its completion checks that its stages add up. */
struct op *op_new(struct party party, enum operation operation, uint64_t address, uint64_t mask,
                  uint8_t fill);
void op_submit(struct party party, struct op *op);

/* Of a whole line. The second also settles. */
struct op *op_start(struct party party, enum operation operation, uint64_t address, uint8_t fill);
struct op *op_do(struct party party, enum operation operation, uint64_t address, uint8_t fill);

/* The name of the line's state in that cache. */
const char *state_in(struct party party, uint64_t address);

/* From now on the host ignores that device, and the test sends in its place. */
void unplug_host(struct party device);
void inject(struct party device, const struct message *message);

void forget_traffic(struct party party);

/* Compares the link's messages, in the order sent, and forgets them. Data is "Data", then
 * "+BE", "+Bogus", "+Err" or "+Poison". An M2S request is Opcode/MetaValue/SnpType, with "-" for
 * No-Op. */
#define assert_traffic(party, expected)                                          \
    do {                                                                         \
        assert_string_equal(flitsim_text_string(&(party).tap->words), expected); \
        forget_traffic(party);                                                   \
    } while (0)

/* The bytes in `mask` are `inside`, and the others `outside`. */
void assert_bytes(const uint8_t *line, uint64_t mask, uint8_t inside, uint8_t outside);

#define assert_filled(line, byte) assert_bytes(line, WHOLE_LINE, byte, 0)

#endif
