/* The table of commands, and the log that is made from it. */
#include "cxl/device/mailbox/internal.h"

static command_fn get_supported_logs, get_log;

#define EXACTLY(size_bytes) (size_bytes), (size_bytes)
#define AT_LEAST(size_bytes) (size_bytes), MAILBOX_PAYLOAD_BYTES

/* clang-format off */
static const struct command {
    enum command_opcode opcode;
    command_fn *run;
    uint16_t least_in_bytes;
    uint16_t most_in_bytes;
    uint16_t out_bytes; /* without what varies */
    uint16_t effects;
} commands[] = {
    { CMD_GET_EVENT_RECORDS,      flitsim_get_event_records,
      EXACTLY(GET_EVENTS_BYTES),  EVENTS_RECORDS_AT,   0 },
    { CMD_CLEAR_EVENT_RECORDS,    flitsim_clear_event_records,
      AT_LEAST(CLEAR_EVENTS_HANDLES_AT), 0,            CHANGES_LOG },
    { CMD_GET_EVENT_POLICY,       flitsim_get_event_policy,
      EXACTLY(0),                 SEVERITY_COUNT,      0 },
    { CMD_SET_EVENT_POLICY,       flitsim_set_event_policy,
      EXACTLY(SEVERITY_COUNT),    0,                   CHANGES_POLICY },
    { CMD_GET_TIMESTAMP,          flitsim_get_timestamp,
      EXACTLY(0),                 TIMESTAMP_BYTES,     0 },
    { CMD_SET_TIMESTAMP,          flitsim_set_timestamp,
      EXACTLY(TIMESTAMP_BYTES),   0,                   CHANGES_POLICY },
    { CMD_GET_SUPPORTED_LOGS,     get_supported_logs,
      EXACTLY(0),                 LOGS_ENTRIES_AT,     0 },
    { CMD_GET_LOG,                get_log,
      EXACTLY(GET_LOG_BYTES),     0,                   0 },
    { CMD_IDENTIFY,               flitsim_identify,
      EXACTLY(0),                 IDENTIFY_BYTES,      0 },
    { CMD_GET_PARTITION_INFO,     flitsim_get_partition_info,
      EXACTLY(0),                 PARTITION_BYTES,     0 },
    /* Linux sends a byte more. */
    { CMD_SET_PARTITION_INFO,     flitsim_set_partition_info,
      SET_PARTITION_BYTES, SET_PARTITION_BYTES + 1, 0,
      CHANGES_AFTER_COLD_RESET | CHANGES_CONFIGURATION | CHANGES_DATA },
    { CMD_GET_LSA,                flitsim_get_lsa,
      EXACTLY(LSA_HEADER_BYTES),  0,                   0 },
    { CMD_SET_LSA,                flitsim_set_lsa,
      AT_LEAST(LSA_HEADER_BYTES), 0,                   CHANGES_CONFIGURATION | CHANGES_DATA },
    { CMD_GET_HEALTH_INFO,        flitsim_get_health_info,
      EXACTLY(0),                 HEALTH_BYTES,        0 },
    { CMD_GET_ALERTS,             flitsim_get_alerts,
      EXACTLY(0),                 ALERTS_BYTES,        0 },
    { CMD_SET_ALERTS,             flitsim_set_alerts,
      EXACTLY(SET_ALERTS_BYTES),  0,                   CHANGES_POLICY },
    { CMD_GET_SHUTDOWN_STATE,     flitsim_get_shutdown_state,
      EXACTLY(0),                 SHUTDOWN_BYTES,      0 },
    { CMD_SET_SHUTDOWN_STATE,     flitsim_set_shutdown_state,
      EXACTLY(SHUTDOWN_BYTES),    0,                   CHANGES_POLICY },
    { CMD_GET_POISON_LIST,        flitsim_get_poison_list,
      EXACTLY(EXTENT_BYTES),        MEDIA_ERRORS_AT,     0 },
    { CMD_INJECT_POISON,          flitsim_inject_poison,
      EXACTLY(INJECT_POISON_BYTES), 0,                 CHANGES_DATA },
    { CMD_CLEAR_POISON,           flitsim_clear_poison,
      EXACTLY(CLEAR_POISON_BYTES), 0,                  CHANGES_DATA },
    { CMD_GET_SCAN_CAPABILITIES,  flitsim_get_scan_capabilities,
      EXACTLY(EXTENT_BYTES),        SCAN_ESTIMATE_BYTES, 0 },
    { CMD_SCAN_MEDIA,             flitsim_scan_media,
      EXACTLY(SCAN_BYTES),        0,                   RUNS_IN_BACKGROUND },
    { CMD_GET_SCAN_RESULTS,       flitsim_get_scan_results,
      EXACTLY(0),                 MEDIA_ERRORS_AT,     0 },
    { CMD_SANITIZE,               flitsim_sanitize,
      EXACTLY(0),                 0,                   CHANGES_DATA | CHANGES_SECURITY },
    { CMD_SECURE_ERASE,           flitsim_secure_erase,
      EXACTLY(0),                 0,                   CHANGES_DATA | CHANGES_SECURITY },
    { CMD_GET_SECURITY_STATE,     flitsim_get_security_state,
      EXACTLY(0),                 SECURITY_STATE_BYTES, 0 },
    { CMD_SET_PASSPHRASE,         flitsim_set_passphrase,
      EXACTLY(SET_PASSPHRASE_BYTES), 0,                CHANGES_SECURITY },
    { CMD_DISABLE_PASSPHRASE,     flitsim_disable_passphrase,
      EXACTLY(NEW_PASSPHRASE_AT), 0,                   CHANGES_SECURITY },
    { CMD_UNLOCK,                 flitsim_unlock,
      EXACTLY(PASSPHRASE_BYTES),  0,                   CHANGES_SECURITY },
    { CMD_FREEZE_SECURITY,        flitsim_freeze_security,
      EXACTLY(0),                 0,                   CHANGES_SECURITY },
    { CMD_ERASE_BY_PASSPHRASE,    flitsim_erase_by_passphrase,
      EXACTLY(NEW_PASSPHRASE_AT), 0,                   CHANGES_DATA | CHANGES_SECURITY },
    { CMD_START_NEAR_MEMORY,      flitsim_start_near_memory,
      EXACTLY(NEAR_BYTES),        0,                   RUNS_IN_BACKGROUND | CHANGES_DATA },
    { CMD_GET_NEAR_MEMORY_RESULT, flitsim_get_near_memory_result,
      EXACTLY(0),                 NEAR_RESULT_BYTES,   0 },
};
/* clang-format on */

#define CEL_BYTES (COUNT_OF(commands) * CEL_ENTRY_BYTES)

static enum return_code get_supported_logs(struct memdev *memdev, struct call *call)
{
    uint8_t *entry = call->out + LOGS_ENTRIES_AT;

    (void)memdev;
    flitsim_payload_set(call->out, LOGS_COUNT, 1);
    memcpy(entry, EFFECTS_LOG_UUID.bytes, UUID_BYTES);
    flitsim_payload_set(entry, LOG_ENTRY_SIZE, CEL_BYTES);
    call->out_bytes += LOG_ENTRY_BYTES;
    return RETURN_SUCCESS;
}

static enum return_code get_log(struct memdev *memdev, struct call *call)
{
    uint64_t offset = flitsim_payload_get(call->in, GET_LOG_OFFSET);
    uint64_t length = flitsim_payload_get(call->in, GET_LOG_LENGTH);
    uint8_t log[CEL_BYTES];

    (void)memdev;
    if (!flitsim_uuid_equal(flitsim_uuid_at(call->in), EFFECTS_LOG_UUID) ||
        offset + length > CEL_BYTES)
        return RETURN_INVALID_INPUT;
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        flitsim_payload_set(log + i * CEL_ENTRY_BYTES, CEL_OPCODE, commands[i].opcode);
        flitsim_payload_set(log + i * CEL_ENTRY_BYTES, CEL_EFFECTS, commands[i].effects);
    }
    memcpy(call->out, log + offset, length);
    call->out_bytes = length;
    return RETURN_SUCCESS;
}

static const struct command *find(uint16_t opcode)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (commands[i].opcode == opcode)
            return &commands[i];
    return NULL;
}

/* Whether a lock keeps it out. Labels stay open, since software needs them to find what is locked.
 */
static bool needs_media(enum command_opcode opcode)
{
    static const enum command_opcode opcodes[] = {
        CMD_SET_PARTITION_INFO, CMD_INJECT_POISON, CMD_CLEAR_POISON,
        CMD_SCAN_MEDIA,         CMD_SECURE_ERASE,  CMD_START_NEAR_MEMORY,
    };

    for (size_t i = 0; i < COUNT_OF(opcodes); i++)
        if (opcodes[i] == opcode)
            return true;
    return false;
}

uint16_t flitsim_memdev_run(struct mailbox *mailbox, uint16_t opcode,
                            uint8_t payload[MAILBOX_PAYLOAD_BYTES], size_t *size_bytes)
{
    struct memdev *memdev = CONTAINER_OF(mailbox, struct memdev, mailbox);
    const struct command *command = find(opcode);
    uint8_t out[MAILBOX_PAYLOAD_BYTES] = { 0 };
    struct call call = { .in = payload, .in_bytes = *size_bytes, .out = out };

    *size_bytes = 0;
    if (command == NULL)
        return RETURN_UNSUPPORTED;
    if (call.in_bytes < command->least_in_bytes || call.in_bytes > command->most_in_bytes)
        return RETURN_INVALID_LENGTH;
    if ((command->effects & RUNS_IN_BACKGROUND) && memdev->background.pass != NULL)
        return RETURN_BUSY;
    if (flitsim_is_locked(memdev) && needs_media(command->opcode))
        return RETURN_INVALID_SECURITY_STATE;
    call.out_bytes = command->out_bytes;

    enum return_code code = command->run(memdev, &call);

    if (code == RETURN_SUCCESS) {
        memcpy(payload, out, call.out_bytes);
        *size_bytes = call.out_bytes;
    }
    return (uint16_t)code;
}
