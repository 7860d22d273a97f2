#include "cxl/firmware/memory_driver.h"

/* The input is at the start of the payload, and the output replaces it. */
static uint16_t run(struct firmware *firmware, enum command_opcode opcode,
                    uint8_t payload[MAILBOX_PAYLOAD_BYTES], size_t size_bytes)
{
    return flitsim_run_command(firmware, (uint16_t)opcode, payload, &size_bytes);
}

uint16_t flitsim_run_near_memory(struct firmware *firmware, const struct near_request *request,
                                 uint64_t timeout_ps, struct near_result *result)
{
    uint8_t payload[MAILBOX_PAYLOAD_BYTES] = { 0 };

    flitsim_payload_set(payload, EXTENT_ADDRESS, request->address);
    flitsim_payload_set(payload, EXTENT_LINES, request->lines);
    flitsim_payload_set(payload, NEAR_OPERATION, request->operation);
    flitsim_payload_set(payload, NEAR_OPERAND, request->operand);
    flitsim_payload_set(payload, NEAR_IGNORED_BITS, request->ignored_bits);

    uint16_t code = run(firmware, CMD_START_NEAR_MEMORY, payload, NEAR_BYTES);

    if (code == RETURN_STARTED)
        code = flitsim_await_background(firmware, timeout_ps);
    if (code == RETURN_SUCCESS)
        code = run(firmware, CMD_GET_NEAR_MEMORY_RESULT, payload, 0);
    if (code == RETURN_SUCCESS)
        *result = (struct near_result){
            .value = flitsim_payload_get(payload, NEAR_RESULT_VALUE),
            .first_match = flitsim_payload_get(payload, NEAR_RESULT_FIRST_MATCH),
            .poisoned_lines = flitsim_payload_get(payload, NEAR_RESULT_POISONED_LINES),
            .first_poisoned = flitsim_payload_get(payload, NEAR_RESULT_FIRST_POISONED),
            .time_ps = flitsim_payload_get(payload, NEAR_RESULT_TIME_PS),
        };
    return code;
}

/* The device chooses its vectors. */
static void arm(struct event_driver *driver)
{
    struct firmware *firmware = driver->firmware;
    uint8_t payload[MAILBOX_PAYLOAD_BYTES];

    driver->must_arm = false;
    flitsim_payload_set(payload, TIMESTAMP_NS, flitsim_now(firmware->transactor->sim) / NS);
    (void)run(firmware, CMD_SET_TIMESTAMP, payload, TIMESTAMP_BYTES); /* it is optional */
    memset(payload, POLICY_MSI, SEVERITY_COUNT);
    if (run(firmware, CMD_SET_EVENT_POLICY, payload, SEVERITY_COUNT) != RETURN_SUCCESS ||
        run(firmware, CMD_GET_EVENT_POLICY, payload, 0) != RETURN_SUCCESS)
        return;
    driver->vectors = 0;
    for (size_t i = 0; i < SEVERITY_COUNT; i++)
        driver->vectors |= 1U << (payload[i] >> POLICY_VECTOR_SHIFT);
}

/* Takes as many as fit into one payload. False if there were none, or a command failed. */
static bool take_records(struct event_driver *driver, enum severity severity)
{
    uint8_t got[MAILBOX_PAYLOAD_BYTES];
    uint8_t clear[MAILBOX_PAYLOAD_BYTES] = { 0 };

    flitsim_payload_set(got, GET_EVENTS_LOG, severity);
    if (run(driver->firmware, CMD_GET_EVENT_RECORDS, got, GET_EVENTS_BYTES) != RETURN_SUCCESS)
        return false;

    unsigned count = (unsigned)min_u64(flitsim_payload_get(got, EVENTS_COUNT),
                                       (sizeof(got) - EVENTS_RECORDS_AT) / RECORD_BYTES);

    for (unsigned i = 0; i < count; i++) {
        const uint8_t *record = got + EVENTS_RECORDS_AT + (size_t)i * RECORD_BYTES;

        if (driver->deliver != NULL)
            driver->deliver(driver, severity, record);
        flitsim_payload_set(clear, CLEAR_EVENTS_HANDLE(i),
                            flitsim_payload_get(record, RECORD_HANDLE));
    }
    driver->records[severity] += count;
    if (flitsim_payload_get(got, EVENTS_FLAGS) & EVENTS_OVERFLOW)
        driver->lost_records += flitsim_payload_get(got, EVENTS_LOST);

    flitsim_payload_set(clear, CLEAR_EVENTS_LOG, severity);
    flitsim_payload_set(clear, CLEAR_EVENTS_COUNT, count);
    return count > 0 && run(driver->firmware, CMD_CLEAR_EVENT_RECORDS, clear,
                            CLEAR_EVENTS_HANDLES_AT + count * sizeof(uint16_t)) == RETURN_SUCCESS;
}

static void call(struct event_driver *driver);

/* The gravest first. A log interrupts again only once it has been empty, so the driver comes back;
 * but others get their turn first, since records may come as fast as they are taken. */
static void take_some_records(struct event_driver *driver)
{
    uint64_t logs = flitsim_field_read(driver->firmware, AT_DEVICE, DEVSTATUS_EVENT_LOGS);

    if (logs != 0 && flitsim_firmware_is_well(driver->firmware) &&
        take_records(driver, log2_u64(logs)))
        call(driver);
}

static void serve(struct task *task, void *context)
{
    struct event_driver *driver = context;
    struct firmware *firmware = driver->firmware;

    flitsim_firmware_enter(firmware, task);
    driver->is_called = false;
    if (firmware->configured && flitsim_has_block(firmware, AT_DEVICE, REGS_MBOX)) {
        if (driver->must_arm)
            arm(driver);
        take_some_records(driver);
    }
    flitsim_firmware_leave(firmware);
}

static void call(struct event_driver *driver)
{
    if (!driver->is_called)
        flitsim_task_start(driver->firmware->setup.platform->tasks, serve, driver);
    driver->is_called = true;
}

static void hear_interrupt(void *software, unsigned vector)
{
    struct event_driver *driver = software;

    if (driver->vectors >> vector & 1)
        call(driver);
}

static void hear_configured(void *software)
{
    struct event_driver *driver = software;

    driver->must_arm = true;
    call(driver);
}

void flitsim_event_driver_start(struct event_driver *driver, struct firmware *firmware)
{
    driver->firmware = firmware;
    firmware->handlers.software = driver;
    firmware->handlers.interrupt = hear_interrupt;
    firmware->handlers.configured = hear_configured;
    if (firmware->configured)
        hear_configured(driver);
}
