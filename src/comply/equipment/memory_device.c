#include "comply/equipment/memory_device.h"

#include <inttypes.h>

#include "comply/equipment/host_side.h"
#include "cxl/firmware/commands.h"

#define BACKGROUND_TIMEOUT_PS (100 * SECOND)
#define WORD_BYTES sizeof(uint64_t)
#define CHOICE_OF_LINES 64U

void flitsim_expect_command(struct station *at, const char *what, enum command_opcode opcode,
                            struct payload *payload, enum return_code code)
{
    const char *expected = flitsim_test_text(at, "%s to end with code %02Xh", what, code);

    at->firmware->result = IO_DONE;

    uint16_t seen =
        flitsim_run_command(at->firmware, (uint16_t)opcode, payload->bytes, &payload->size_bytes);

    if (seen == RETURN_STARTED)
        seen = flitsim_await_background(at->firmware, BACKGROUND_TIMEOUT_PS);
    if (seen == MAILBOX_NO_ANSWER)
        flitsim_test_fail(at, expected, "a time-out");
    if (seen != code)
        flitsim_test_fail(at, expected, "%02Xh", seen);
}

/* Lines */

struct sample flitsim_sample(struct station *at, uint64_t number)
{
    struct sample sample = { flitsim_subject_line(at, number), number * LINE_BYTES, { 0 } };

    flitsim_random_line(at, sample.data);
    return sample;
}

uint64_t flitsim_persistent_line(struct station *at)
{
    struct payload info = { 0 };

    flitsim_expect_command(at, "Get Partition Info", CMD_GET_PARTITION_INFO, &info, RETURN_SUCCESS);

    uint64_t line =
        flitsim_payload_get(info.bytes, PARTITION_VOLATILE) * (CAPACITY_UNIT_BYTES / LINE_BYTES) +
        flitsim_random_below(at->random, CHOICE_OF_LINES);

    if (line >= flitsim_subject_lines(at))
        flitsim_test_skip(at, "persistent memory that the host decodes");
    return line;
}

static const char *describe(enum access_result result)
{
    return result == ACCESS_DONE       ? "data without poison"
           : result == ACCESS_POISONED ? "poison"
                                       : "an error";
}

void flitsim_store_sample(struct station *at, const struct sample *sample)
{
    enum access_result result = flitsim_test_store(at, sample->address, WHOLE_LINE, sample->data);

    if (result != ACCESS_DONE)
        flitsim_test_fail(
            at, flitsim_test_text(at, "the store at 0x%" PRIx64 " to succeed", sample->address),
            "%s", describe(result));
}

_Noreturn static void fail_load(struct station *at, const struct sample *sample,
                                const char *expected, const char *when, const char *seen)
{
    flitsim_suspect_line(at, sample->address);
    flitsim_test_fail(
        at, flitsim_test_text(at, "%s at 0x%" PRIx64 " %s", expected, sample->address, when), "%s",
        seen);
}

void flitsim_expect_sample(struct station *at, const struct sample *sample, const char *when)
{
    uint8_t data[LINE_BYTES];
    enum access_result result = flitsim_test_load(at, sample->address, data);

    if (result != ACCESS_DONE || memcmp(data, sample->data, LINE_BYTES) != 0)
        fail_load(at, sample, "the stored data", when,
                  result == ACCESS_DONE ? "other data" : describe(result));
}

void flitsim_expect_poison(struct station *at, const struct sample *sample, const char *when)
{
    uint8_t data[LINE_BYTES];
    enum access_result result = flitsim_test_load(at, sample->address, data);

    if (result != ACCESS_POISONED)
        fail_load(at, sample, "poison", when, describe(result));
}

bool flitsim_shows_sample(const uint8_t *bytes, size_t size_bytes, const struct sample *sample)
{
    for (size_t at = 0; at + WORD_BYTES <= size_bytes; at++)
        for (size_t word = 0; word < LINE_BYTES; word += WORD_BYTES)
            if (memcmp(bytes + at, sample->data + word, WORD_BYTES) == 0)
                return true;
    return false;
}

void flitsim_expect_no_sample(struct station *at, const struct sample *sample, const char *when)
{
    const char *expected = "none of the store's data";
    uint8_t data[LINE_BYTES];
    enum access_result result = flitsim_test_load(at, sample->address, data);

    if (result != ACCESS_DONE && result != ACCESS_POISONED)
        fail_load(at, sample, expected, when, "a load that fails");
    if (flitsim_shows_sample(data, LINE_BYTES, sample))
        fail_load(at, sample, expected, when,
                  memcmp(data, sample->data, LINE_BYTES) == 0 ? "all of it" : "some of it");
}

/* What tests need */

const char *flitsim_needs_mailbox(const struct subject *subject)
{
    return flitsim_has_memory(subject) && subject->spec->kind == COMPONENT_TYPE3
               ? NULL
               : "a Type 3 device with CXL.mem";
}

const char *flitsim_needs_persistence(const struct subject *subject)
{
    return flitsim_needs_mailbox(subject) == NULL && subject->spec->type3.persistent_bytes > 0
               ? NULL
               : "a Type 3 device with persistent memory";
}
