/* The four event logs, and their interrupts (CXL 2.0 section 8.2.9.1).
 * Not modelled: notification of firmware by message, which the policy therefore refuses. */
#include "cxl/device/mailbox/internal.h"

#define RECORDS_IN_PAYLOAD ((MAILBOX_PAYLOAD_BYTES - EVENTS_RECORDS_AT) / RECORD_BYTES)

/* The index of the record, or the count if there is none. */
static unsigned find(const struct record_log *log, uint64_t handle)
{
    unsigned index = 0;

    while (index < log->count && flitsim_payload_get(log->records[index], RECORD_HANDLE) != handle)
        index++;
    return index;
}

static uint16_t new_handle(struct record_log *log)
{
    do
        log->last_handle++;
    while (log->last_handle == 0 || find(log, log->last_handle) < log->count);
    return log->last_handle;
}

static void count_lost(struct memdev *memdev, struct record_log *log)
{
    log->last_lost_ns = flitsim_memdev_time_ns(memdev);
    if (log->lost == 0)
        log->first_lost_ns = log->last_lost_ns;
    if (log->lost < UINT16_MAX)
        log->lost++;
    memdev->stats.lost_event_records++;
}

/* The record has its body. A full log keeps its older records. */
static void add(struct memdev *memdev, enum severity severity, struct uuid format,
                uint8_t record[RECORD_BYTES])
{
    const struct mailbox_owner *owner = &memdev->mailbox.owner;
    struct record_log *log = &memdev->logs[severity];

    if (log->count == LOG_RECORDS) {
        count_lost(memdev, log);
        return;
    }
    log->records = flitsim_memdev_need(memdev, log->records, LOG_RECORDS * sizeof(*log->records));
    if (log->records == NULL)
        return;
    memcpy(record, format.bytes, UUID_BYTES);
    flitsim_payload_set(record, RECORD_LENGTH, RECORD_BYTES);
    flitsim_payload_set(record, RECORD_FLAGS, severity);
    flitsim_payload_set(record, RECORD_HANDLE, new_handle(log));
    flitsim_payload_set(record, RECORD_TIMESTAMP, flitsim_memdev_time_ns(memdev));
    memcpy(log->records[log->count++], record, RECORD_BYTES);
    memdev->stats.event_records++;
    if (log->count == 1 && log->interrupts && owner->interrupt != NULL)
        owner->interrupt(owner->registers, MAILBOX_EVENT_VECTOR);
}

void flitsim_log_media_event(struct memdev *memdev, uint64_t address, struct media_event event)
{
    uint8_t record[RECORD_BYTES] = { 0 };

    if (flitsim_partition_of(memdev, address) == IN_VOLATILE)
        address |= MEDIA_EVENT_IS_VOLATILE;
    flitsim_payload_set(record, MEDIA_EVENT_ADDRESS, address);
    flitsim_payload_set(record, MEDIA_EVENT_DESCRIPTOR, event.descriptor);
    flitsim_payload_set(record, MEDIA_EVENT_TYPE, event.type);
    flitsim_payload_set(record, MEDIA_EVENT_TRANSACTION, event.transaction);
    add(memdev, event.severity, GENERAL_MEDIA_UUID, record);
}

void flitsim_log_module_event(struct memdev *memdev, enum severity severity,
                              enum module_event_type type)
{
    uint8_t record[RECORD_BYTES] = { 0 };

    flitsim_payload_set(record, MODULE_EVENT_TYPE, type);
    flitsim_describe_health(&memdev->health, record + MODULE_EVENT_HEALTH_AT);
    add(memdev, severity, MEMORY_MODULE_UUID, record);
}

enum return_code flitsim_get_event_records(struct memdev *memdev, struct call *call)
{
    uint64_t severity = flitsim_payload_get(call->in, GET_EVENTS_LOG);

    if (severity >= SEVERITY_COUNT)
        return RETURN_INVALID_INPUT;

    const struct record_log *log = &memdev->logs[severity];
    uint64_t count = min_u64(log->count, RECORDS_IN_PAYLOAD);
    unsigned flags = count < log->count ? EVENTS_MORE : 0;

    if (log->lost > 0) {
        flags |= EVENTS_OVERFLOW;
        flitsim_payload_set(call->out, EVENTS_LOST, log->lost);
        flitsim_payload_set(call->out, EVENTS_FIRST_LOST, log->first_lost_ns);
        flitsim_payload_set(call->out, EVENTS_LAST_LOST, log->last_lost_ns);
    }
    flitsim_payload_set(call->out, EVENTS_FLAGS, flags);
    flitsim_payload_set(call->out, EVENTS_COUNT, count);
    for (size_t i = 0; i < count; i++, call->out_bytes += RECORD_BYTES)
        memcpy(call->out + call->out_bytes, log->records[i], RECORD_BYTES);
    return RETURN_SUCCESS;
}

/* `chosen` has a bit for each record. */
static void remove_records(struct record_log *log, uint64_t chosen)
{
    unsigned kept = 0;

    static_assert(LOG_RECORDS < 64, "a word has a bit for each record");
    for (unsigned i = 0; i < log->count; i++)
        if (!(chosen >> i & 1))
            memmove(log->records[kept++], log->records[i], RECORD_BYTES);
    if (kept < log->count)
        log->lost = 0;
    log->count = kept;
}

/* With one bad handle, it clears none. */
enum return_code flitsim_clear_event_records(struct memdev *memdev, struct call *call)
{
    uint64_t severity = flitsim_payload_get(call->in, CLEAR_EVENTS_LOG);
    unsigned count = (unsigned)flitsim_payload_get(call->in, CLEAR_EVENTS_COUNT);
    bool all = flitsim_payload_get(call->in, CLEAR_EVENTS_FLAGS) & CLEAR_EVENTS_ALL;
    uint64_t chosen = all ? UINT64_MAX : 0;

    if (call->in_bytes < CLEAR_EVENTS_HANDLES_AT + count * sizeof(uint16_t))
        return RETURN_INVALID_LENGTH;
    if (severity >= SEVERITY_COUNT || (all && count > 0))
        return RETURN_INVALID_INPUT;

    struct record_log *log = &memdev->logs[severity];

    for (unsigned i = 0; i < count; i++) {
        unsigned index = find(log, flitsim_payload_get(call->in, CLEAR_EVENTS_HANDLE(i)));

        if (index == log->count || (chosen >> index & 1))
            return RETURN_INVALID_HANDLE;
        chosen |= UINT64_C(1) << index;
    }
    remove_records(log, chosen);
    return RETURN_SUCCESS;
}

enum return_code flitsim_get_event_policy(struct memdev *memdev, struct call *call)
{
    for (size_t i = 0; i < SEVERITY_COUNT; i++)
        if (memdev->logs[i].interrupts)
            call->out[i] = POLICY_MSI | MAILBOX_EVENT_VECTOR << POLICY_VECTOR_SHIFT;
    return RETURN_SUCCESS;
}

enum return_code flitsim_set_event_policy(struct memdev *memdev, struct call *call)
{
    for (size_t i = 0; i < SEVERITY_COUNT; i++)
        if ((call->in[i] & POLICY_MODE_MASK) > POLICY_MSI)
            return RETURN_INVALID_INPUT;
    for (size_t i = 0; i < SEVERITY_COUNT; i++)
        memdev->logs[i].interrupts = (call->in[i] & POLICY_MODE_MASK) == POLICY_MSI;
    return RETURN_SUCCESS;
}
