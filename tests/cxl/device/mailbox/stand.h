/* A Type 3 device on a link, with the test in place of its host and of its registers. Payloads are
 * typed as hex from the tables of CXL 2.0 section 8.2.9, and codes as numbers. */
#ifndef FLITSIM_TESTS_CXL_DEVICE_MAILBOX_STAND_H
#define FLITSIM_TESTS_CXL_DEVICE_MAILBOX_STAND_H

#include "cxl/device/type3.h"
#include "cxl/rig.h"

/* Of the device that stand_config() describes. The volatile partition is at zero. */
#define STAND_BYTES GIB
#define PERSISTENT_AT (512 * MIB)

struct stand {
    struct rig *rig;
    struct type3 *device;
    struct memdev *memdev;

    uint8_t payload[MAILBOX_PAYLOAD_BYTES];
    size_t size_bytes;

    unsigned interrupts;
    unsigned completions;
    unsigned poisoned_writes;
};

/* With the media of that preset. */
struct type3_config stand_config(const char *preset);

/* Host addresses are device addresses. */
struct stand *stand_with(struct type3_config config);
struct stand *stand_new(void);
void stand_free(struct stand *stand);

void stand_wait(struct stand *stand, uint64_t span_ps);
struct mailbox_status stand_status(const struct stand *stand);

/* Runs a command on the input that the stand holds, and returns its code. */
unsigned ask_as_is(struct stand *stand, unsigned opcode);

/* In hex, spaces mean nothing and "(N)" stands for N bytes of zeros. */
unsigned ask(struct stand *stand, unsigned opcode, const char *hex);

/* The input is 64-bit words, cut to a size. */
#define ASK_WORDS(stand, opcode, size_bytes, ...) \
    ask_words(stand, opcode, size_bytes, (const uint64_t[9]){ __VA_ARGS__ })
unsigned ask_words(struct stand *stand, unsigned opcode, size_t size_bytes, const uint64_t *words);

/* The command succeeds, and this is all its output. */
#define assert_answer(stand, opcode, in, out)        \
    do {                                             \
        assert_int_equal(ask(stand, opcode, in), 0); \
        check_output(stand, 0, out, true);           \
    } while (0)
#define assert_output_at(stand, offset, hex) check_output(stand, offset, hex, false)
void check_output(const struct stand *stand, size_t offset, const char *hex, bool is_all);

uint64_t output_word(const struct stand *stand, size_t offset);

/* The number of records that one Get Event Records gives. */
unsigned count_records(struct stand *stand, unsigned log);

/* The same of one Get Poison List on the whole device. */
unsigned count_poison(struct stand *stand);

/* Over CXL.mem. A write puts `word` into each word of the line, and waits for its completion. */
struct message read_request(uint64_t address);
struct message write_request(uint64_t address, uint64_t word);
const struct message *exchange(struct stand *stand, struct message request);
void write_word(struct stand *stand, uint64_t address, uint64_t word);
void write_poison(struct stand *stand, uint64_t address);
bool reads_poison(struct stand *stand, uint64_t address);

/* The line is not poisoned. */
uint64_t read_word(struct stand *stand, uint64_t address);

#endif
