/* Poison on CXL.mem: how it is logged, kept and listed. */
#include <inttypes.h>

#include "comply/equipment/error_logs.h"
#include "comply/equipment/memory_device.h"

#define LINES 64U

static struct sample stored_sample(struct station *at)
{
    struct sample sample = flitsim_sample(at, flitsim_random_below(at->random, LINES));

    flitsim_store_sample(at, &sample);
    flitsim_expect_sample(at, &sample, "at first");
    return sample;
}

static void store_poison(struct station *at, const struct sample *sample)
{
    flitsim_inject(at, AT_PORT, INJECT_MEM_POISON);
    flitsim_store_sample(at, sample);
    flitsim_await_field(at, AT_PORT, INJECT_MEM_POISON_BUSY, 0, MS);
}

static void poison_down(struct station *at)
{
    struct sample sample = stored_sample(at);

    store_poison(at, &sample);
    flitsim_expect_ras_error(at, AT_DEVICE, RAS_MEM_POISON, "poison on CXL.mem");
}

static void poison_up(struct station *at)
{
    struct sample sample = stored_sample(at);

    flitsim_inject(at, AT_DEVICE, INJECT_MEM_POISON);
    flitsim_expect_poison(at, &sample, "after the injection");
    flitsim_expect_field(at, AT_DEVICE, INJECT_MEM_POISON_BUSY, 0);
    flitsim_expect_sample(at, &sample, "in the next load");
}

static const char *needs_injector(const struct subject *subject)
{
    return subject->spec->is_external ? "injection into responses, which an external device lacks"
                                      : flitsim_needs_memory(subject);
}

static void keep_poison(struct station *at)
{
    uint64_t line = flitsim_random_below(at->random, LINES - 1);
    struct sample sample = flitsim_sample(at, line);
    struct sample neighbour = flitsim_sample(at, line + 1);

    flitsim_store_sample(at, &neighbour);
    store_poison(at, &sample);
    flitsim_expect_poison(at, &sample, "after a poisoned store");
    flitsim_expect_sample(at, &neighbour, "beside a poisoned line");
    (void)flitsim_test_store(at, sample.address, flitsim_random_next(at->random) >> 1 | 1,
                             sample.data);
    flitsim_expect_poison(at, &sample, "after a store to a part of it");
    flitsim_store_sample(at, &sample);
    flitsim_expect_sample(at, &sample, "after a store to all of it");
}

/* The mailbox */

static void inject_by_command(struct station *at, const struct sample *sample)
{
    struct payload payload = { .size_bytes = INJECT_POISON_BYTES };

    flitsim_payload_set(payload.bytes, EXTENT_ADDRESS, sample->device_address);
    flitsim_expect_command(at, "Inject Poison", CMD_INJECT_POISON, &payload, RETURN_SUCCESS);
}

/* With a source of 0, it expects no record. */
static void expect_listed(struct station *at, const struct sample *sample, unsigned source,
                          const char *when)
{
    struct payload list = { .size_bytes = EXTENT_BYTES };

    flitsim_payload_set(list.bytes, EXTENT_ADDRESS, sample->device_address);
    flitsim_payload_set(list.bytes, EXTENT_LINES, 1);
    flitsim_expect_command(at, "Get Poison List", CMD_GET_POISON_LIST, &list, RETURN_SUCCESS);
    if (flitsim_payload_get(list.bytes, POISON_LIST_FLAGS) & POISON_LIST_OVERFLOW)
        flitsim_test_skip(at, "a poison list that has not overflowed");
    flitsim_expect_value(at, flitsim_test_text(at, "the number of listed lines %s", when),
                         flitsim_payload_get(list.bytes, POISON_LIST_COUNT), source != 0);
    if (source != 0)
        flitsim_expect_value(at, flitsim_test_text(at, "the listed address and source %s", when),
                             flitsim_payload_get(list.bytes + MEDIA_ERRORS_AT, MEDIA_ERROR_ADDRESS),
                             sample->device_address | source);
}

static void list_poison(struct station *at)
{
    struct sample sample = stored_sample(at);
    struct payload clear = { .size_bytes = CLEAR_POISON_BYTES };

    expect_listed(at, &sample, 0, "at first");
    inject_by_command(at, &sample);
    flitsim_expect_poison(at, &sample, "after Inject Poison");
    expect_listed(at, &sample, POISON_INJECTED, "after Inject Poison");

    sample = flitsim_sample(at, sample.device_address / LINE_BYTES);
    flitsim_payload_set(clear.bytes, EXTENT_ADDRESS, sample.device_address);
    memcpy(clear.bytes + CLEAR_POISON_DATA_AT, sample.data, LINE_BYTES);
    flitsim_expect_command(at, "Clear Poison", CMD_CLEAR_POISON, &clear, RETURN_SUCCESS);
    flitsim_expect_sample(at, &sample, "after Clear Poison");
    expect_listed(at, &sample, 0, "after Clear Poison");

    store_poison(at, &sample);
    expect_listed(at, &sample, POISON_EXTERNAL, "after a poisoned store");
}

/* Returns the handle of the line's record in the informational log, or 0. */
static uint64_t find_record(struct station *at, const struct sample *sample)
{
    struct payload log = { .size_bytes = GET_EVENTS_BYTES };

    flitsim_payload_set(log.bytes, GET_EVENTS_LOG, SEVERITY_INFORMATION);
    flitsim_expect_command(at, "Get Event Records", CMD_GET_EVENT_RECORDS, &log, RETURN_SUCCESS);
    for (size_t i = 0, from = EVENTS_RECORDS_AT;
         i < flitsim_payload_get(log.bytes, EVENTS_COUNT) && from + RECORD_BYTES <= log.size_bytes;
         i++, from += RECORD_BYTES) {
        const uint8_t *record = log.bytes + from;

        if (!flitsim_uuid_equal(flitsim_uuid_at(record), GENERAL_MEDIA_UUID) ||
            flitsim_payload_get(record, MEDIA_EVENT_ADDRESS) / LINE_BYTES !=
                sample->device_address / LINE_BYTES)
            continue;
        flitsim_expect_value(at, "the record's transaction type",
                             flitsim_payload_get(record, MEDIA_EVENT_TRANSACTION),
                             BY_INJECT_POISON);
        return flitsim_payload_get(record, RECORD_HANDLE);
    }
    return 0;
}

static void record_poison(struct station *at)
{
    struct sample sample = stored_sample(at);
    struct payload clear = { .size_bytes = CLEAR_EVENTS_HANDLES_AT + 2 };
    uint64_t interrupts = at->firmware->interrupts[MAILBOX_EVENT_VECTOR];

    inject_by_command(at, &sample);

    uint64_t handle = find_record(at, &sample);

    if (handle == 0)
        flitsim_test_fail(at,
                          flitsim_test_text(at,
                                            "a General Media record for device address 0x%" PRIx64,
                                            sample.device_address),
                          "none in the informational log");
    flitsim_expect_field(at, AT_DEVICE, DEVSTATUS_EVENT_LOGS, 1U << SEVERITY_INFORMATION);
    flitsim_expect_value(at, "the number of interrupts for events",
                         at->firmware->interrupts[MAILBOX_EVENT_VECTOR] - interrupts, 1);
    flitsim_payload_set(clear.bytes, CLEAR_EVENTS_LOG, SEVERITY_INFORMATION);
    flitsim_payload_set(clear.bytes, CLEAR_EVENTS_COUNT, 1);
    flitsim_payload_set(clear.bytes, CLEAR_EVENTS_HANDLE(0), handle);
    flitsim_expect_command(at, "Clear Event Records", CMD_CLEAR_EVENT_RECORDS, &clear,
                           RETURN_SUCCESS);
    flitsim_expect_field(at, AT_DEVICE, DEVSTATUS_EVENT_LOGS, 0);
}

static const struct compliance_test tests[] = {
    { "ras.mem-poison-down", "CXL 2.0 14.12.1.5.1", .setup = "A device with CXL.mem.",
      .steps = "The port poisons the data of a store.",
      .pass = "The device logs that it has received poison.", .flaws = "unlogged-poison",
      .needs = flitsim_needs_memory, .run = poison_down },
    { "ras.mem-poison-up", "CXL 2.0 14.12", .setup = "A device with CXL.mem.",
      .steps = "Software has the device inject poison on CXL.mem. The host loads a line twice.",
      .pass = "The first load gives poison, and the second the data.",
      .flaws = "drop-poison ignore-injection", .needs = needs_injector, .run = poison_up },
    { "ras.poison-kept", "CXL 2.0 12.2.3", .setup = "A device with CXL.mem.",
      .steps = "The port poisons a store. The host stores a part of that line, and then all of it.",
      .pass = "Loads of that line, and of no other, give poison until all of it is stored.",
      .flaws = "drop-poison", .needs = flitsim_needs_memory, .run = keep_poison },
    { "ras.poison-list", "CXL 2.0 8.2.9.5.4", .setup = "A Type 3 device.",
      .steps = "Software poisons a line by Inject Poison, and cures it by Clear Poison. Then the "
               "port poisons a store to it.",
      .pass = "The poison list has the line, with the right source, just while it is poisoned.",
      .flaws = "empty-poison-list", .needs = flitsim_needs_mailbox, .run = list_poison },
    { "ras.poison-event", "CXL 2.0 8.2.9.1", .setup = "A Type 3 device.",
      .steps = "Software sends Inject Poison, reads the informational log, and clears the record.",
      .pass = "The device interrupts, and has a General Media record of the line. Its status "
              "shows the log until that is cleared.",
      .flaws = "no-poison-record", .needs = flitsim_needs_mailbox, .run = record_poison },
};

const struct test_list flitsim_ras_poison_tests = TEST_LIST(tests);
