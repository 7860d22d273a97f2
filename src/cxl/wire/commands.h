/* The commands of a memory device's mailbox: opcodes, return codes and payloads (CXL 2.0 section
 * 8.2.9). Payloads are little-endian, and the addresses in them are the device's own. */
#ifndef FLITSIM_CXL_WIRE_COMMANDS_H
#define FLITSIM_CXL_WIRE_COMMANDS_H

#include "base/bits.h"
#include "base/uuid.h"

enum command_opcode {
    CMD_GET_EVENT_RECORDS = 0x0100,
    CMD_CLEAR_EVENT_RECORDS = 0x0101,
    CMD_GET_EVENT_POLICY = 0x0102,
    CMD_SET_EVENT_POLICY = 0x0103,
    CMD_GET_TIMESTAMP = 0x0300,
    CMD_SET_TIMESTAMP = 0x0301,
    CMD_GET_SUPPORTED_LOGS = 0x0400,
    CMD_GET_LOG = 0x0401,
    CMD_IDENTIFY = 0x4000,
    CMD_GET_PARTITION_INFO = 0x4100,
    CMD_SET_PARTITION_INFO = 0x4101,
    CMD_GET_LSA = 0x4102,
    CMD_SET_LSA = 0x4103,
    CMD_GET_HEALTH_INFO = 0x4200,
    CMD_GET_ALERTS = 0x4201,
    CMD_SET_ALERTS = 0x4202,
    CMD_GET_SHUTDOWN_STATE = 0x4203,
    CMD_SET_SHUTDOWN_STATE = 0x4204,
    CMD_GET_POISON_LIST = 0x4300,
    CMD_INJECT_POISON = 0x4301,
    CMD_CLEAR_POISON = 0x4302,
    CMD_GET_SCAN_CAPABILITIES = 0x4303,
    CMD_SCAN_MEDIA = 0x4304,
    CMD_GET_SCAN_RESULTS = 0x4305,
    CMD_SANITIZE = 0x4400,
    CMD_SECURE_ERASE = 0x4401,
    CMD_GET_SECURITY_STATE = 0x4500,
    CMD_SET_PASSPHRASE = 0x4501,
    CMD_DISABLE_PASSPHRASE = 0x4502,
    CMD_UNLOCK = 0x4503,
    CMD_FREEZE_SECURITY = 0x4504,
    CMD_ERASE_BY_PASSPHRASE = 0x4505,

    /* Ours, in the range for vendors. */
    CMD_START_NEAR_MEMORY = 0xC000,
    CMD_GET_NEAR_MEMORY_RESULT = 0xC001,
};

/* Section 8.2.8.4.5.1. */
enum return_code {
    RETURN_SUCCESS = 0x00,
    RETURN_STARTED = 0x01, /* in the background */
    RETURN_INVALID_INPUT = 0x02,
    RETURN_UNSUPPORTED = 0x03,
    RETURN_INTERNAL_ERROR = 0x04,
    RETURN_RETRY = 0x05,
    RETURN_BUSY = 0x06,
    RETURN_INVALID_HANDLE = 0x0E,
    RETURN_INVALID_ADDRESS = 0x0F,
    RETURN_ABORTED = 0x12,
    RETURN_INVALID_SECURITY_STATE = 0x13,
    RETURN_INCORRECT_PASSPHRASE = 0x14,
    RETURN_INVALID_LENGTH = 0x16,
};

/* A field of a payload. Each layout below is an enum of these, with plain byte counts whose names
 * end in _AT for where a longer part starts and in _BYTES for sizes. */
#define BYTES_AT(offset, size_bytes) FIELD(8 * (offset), 8 * (size_bytes))

static inline uint64_t flitsim_payload_get(const uint8_t *payload, unsigned field)
{
    uint8_t bytes[sizeof(uint64_t)] = { 0 };

    memcpy(bytes, payload + FIELD_LSB(field) / 8, FIELD_WIDTH(field) / 8);
    return flitsim_load_le64(bytes);
}

/* The value fits the field. */
static inline void flitsim_payload_set(uint8_t *payload, unsigned field, uint64_t value)
{
    uint8_t bytes[sizeof(uint64_t)];

    assert(value <= flitsim_ones(FIELD_WIDTH(field)));
    flitsim_store_le64(bytes, value);
    memcpy(payload + FIELD_LSB(field) / 8, bytes, FIELD_WIDTH(field) / 8);
}

/* Events, section 8.2.9.1. A record's severity is the number of its log. */
enum severity {
    SEVERITY_INFORMATION,
    SEVERITY_WARNING,
    SEVERITY_FAILURE,
    SEVERITY_FATAL,
    SEVERITY_COUNT,
};

/* Table 153. It starts with the UUID of its format. */
enum {
    RECORD_LENGTH = BYTES_AT(0x10, 1),
    RECORD_FLAGS = BYTES_AT(0x11, 3), /* the severity is in bits 1:0 */
    RECORD_HANDLE = BYTES_AT(0x14, 2),
    RECORD_TIMESTAMP = BYTES_AT(0x18, 8),
    RECORD_BYTES = 0x80,
};

/* clang-format off */
#define GENERAL_MEDIA_UUID ((struct uuid){ { 0xFB, 0xCD, 0x0A, 0x77, 0xC2, 0x60, 0x41, 0x7F, \
                                             0x85, 0xA9, 0x08, 0x8B, 0x16, 0x21, 0xEB, 0xA6 } })
#define MEMORY_MODULE_UUID ((struct uuid){ { 0xFE, 0x92, 0x74, 0x75, 0xDD, 0x59, 0x43, 0x39, \
                                             0xA5, 0x86, 0x79, 0xBA, 0xB1, 0x13, 0xB7, 0x74 } })
#define EFFECTS_LOG_UUID   ((struct uuid){ { 0x0D, 0xA9, 0xC0, 0xB5, 0xBF, 0x41, 0x4B, 0x78, \
                                             0x8F, 0x79, 0x96, 0xB1, 0x62, 0x3B, 0x3F, 0x17 } })
/* clang-format on */

/* Table 154, the General Media Event Record. */
enum {
    MEDIA_EVENT_ADDRESS = BYTES_AT(0x30, 8),
    MEDIA_EVENT_DESCRIPTOR = BYTES_AT(0x38, 1),
    MEDIA_EVENT_TYPE = BYTES_AT(0x39, 1),
    MEDIA_EVENT_TRANSACTION = BYTES_AT(0x3A, 1),
};

#define MEDIA_EVENT_IS_VOLATILE 1U /* in the address */

enum media_descriptor {
    DESCRIPTOR_UNCORRECTABLE = 1,
    DESCRIPTOR_THRESHOLD = 2,
    DESCRIPTOR_LIST_OVERFLOW = 4,
};

enum media_event_type {
    MEDIA_ECC_ERROR = 0,
    MEDIA_DATA_PATH_ERROR = 2,
};

enum media_transaction {
    BY_UNKNOWN = 0,
    BY_HOST_WRITE = 2,
    BY_SCAN_MEDIA = 3,
    BY_INJECT_POISON = 4,
    BY_SCRUB = 5,
    BY_MEDIA_MANAGEMENT = 6,
};

/* Table 156, the Memory Module Event Record. */
enum {
    MODULE_EVENT_TYPE = BYTES_AT(0x30, 1),
    MODULE_EVENT_HEALTH_AT = 0x31,
};

enum module_event_type {
    MODULE_HEALTH_CHANGE = 0,
    MODULE_DATA_PATH_ERROR = 4,
};

/* Tables 158 and 159, Get Event Records. */
enum {
    GET_EVENTS_LOG = BYTES_AT(0, 1),
    GET_EVENTS_BYTES = 1,

    EVENTS_FLAGS = BYTES_AT(0, 1),
    EVENTS_LOST = BYTES_AT(2, 2),
    EVENTS_FIRST_LOST = BYTES_AT(4, 8),
    EVENTS_LAST_LOST = BYTES_AT(0xC, 8),
    EVENTS_COUNT = BYTES_AT(0x14, 2),
    EVENTS_RECORDS_AT = 0x20,
};

enum events_flag {
    EVENTS_OVERFLOW = 1,
    EVENTS_MORE = 2,
};

/* Table 160, Clear Event Records. */
enum {
    CLEAR_EVENTS_LOG = BYTES_AT(0, 1),
    CLEAR_EVENTS_FLAGS = BYTES_AT(1, 1),
    CLEAR_EVENTS_COUNT = BYTES_AT(2, 1),
    CLEAR_EVENTS_HANDLES_AT = 6,
};

#define CLEAR_EVENTS_HANDLE(index) BYTES_AT(CLEAR_EVENTS_HANDLES_AT + 2 * (index), 2)
#define CLEAR_EVENTS_ALL 1U

/* Tables 161 and 162, the interrupt policy: a byte for each log. */
#define POLICY_MODE_MASK 3U
#define POLICY_VECTOR_SHIFT 4

enum policy_mode {
    POLICY_SILENT,
    POLICY_MSI,
};

/* Tables 166 and 167, in nanoseconds since 1970. */
enum {
    TIMESTAMP_NS = BYTES_AT(0, 8),
    TIMESTAMP_BYTES = 8,
};

/* Tables 168 to 170 and 173: Get Supported Logs, Get Log, and the Command Effects Log. An entry
 * of the list of logs starts with a UUID, and so does the input of Get Log. */
enum {
    LOGS_COUNT = BYTES_AT(0, 2),
    LOGS_ENTRIES_AT = 8,
    LOG_ENTRY_SIZE = BYTES_AT(0x10, 4),
    LOG_ENTRY_BYTES = 0x14,

    GET_LOG_OFFSET = BYTES_AT(0x10, 4),
    GET_LOG_LENGTH = BYTES_AT(0x14, 4),
    GET_LOG_BYTES = 0x18,

    CEL_OPCODE = BYTES_AT(0, 2),
    CEL_EFFECTS = BYTES_AT(2, 2),
    CEL_ENTRY_BYTES = 4,
};

enum command_effect {
    CHANGES_AFTER_COLD_RESET = 1,
    CHANGES_CONFIGURATION = 2,
    CHANGES_DATA = 4,
    CHANGES_POLICY = 8,
    CHANGES_LOG = 0x10,
    CHANGES_SECURITY = 0x20,
    RUNS_IN_BACKGROUND = 0x40,
};

/* What capacities are counted in. */
#define CAPACITY_UNIT_BYTES (256 * MIB)

/* Table 175, Identify Memory Device. It starts with the firmware's revision, as text. */
enum {
    IDENTIFY_REVISION_BYTES = 0x10,
    IDENTIFY_TOTAL = BYTES_AT(0x10, 8),
    IDENTIFY_VOLATILE_ONLY = BYTES_AT(0x18, 8),
    IDENTIFY_PERSISTENT_ONLY = BYTES_AT(0x20, 8),
    IDENTIFY_PARTITION_ALIGNMENT = BYTES_AT(0x28, 8),
    IDENTIFY_LSA_SIZE = BYTES_AT(0x38, 4),
    IDENTIFY_POISON_LIST_SIZE = BYTES_AT(0x3C, 3),
    IDENTIFY_POISON_CAPABILITIES = BYTES_AT(0x41, 1),
    IDENTIFY_BYTES = 0x43,
};

#define IDENTIFY_LOG_SIZE(severity) BYTES_AT(0x30 + 2 * (severity), 2)
#define INJECTS_PERSISTENT_POISON 1U

/* Tables 176 and 177, Get and Set Partition Info. */
enum {
    PARTITION_VOLATILE = BYTES_AT(0, 8),
    PARTITION_PERSISTENT = BYTES_AT(8, 8),
    PARTITION_NEXT_VOLATILE = BYTES_AT(0x10, 8),
    PARTITION_NEXT_PERSISTENT = BYTES_AT(0x18, 8),
    PARTITION_BYTES = 0x20,

    SET_PARTITION_VOLATILE = BYTES_AT(0, 8),
    SET_PARTITION_FLAGS = BYTES_AT(8, 1),
    SET_PARTITION_BYTES = 9,
};

#define SET_PARTITION_IMMEDIATE 1U

/* Tables 178 and 180, Get and Set LSA. Only the first has a length, and only the second data. */
enum {
    LSA_OFFSET = BYTES_AT(0, 4),
    LSA_LENGTH = BYTES_AT(4, 4),
    LSA_HEADER_BYTES = 8,
};

/* Table 181, Get Health Info. */
enum {
    HEALTH_STATUS = BYTES_AT(0, 1),
    HEALTH_ADDITIONAL = BYTES_AT(2, 1),
    HEALTH_LIFE_USED = BYTES_AT(3, 1),
    HEALTH_TEMPERATURE = BYTES_AT(4, 2),
    HEALTH_DIRTY_SHUTDOWNS = BYTES_AT(6, 4),
    HEALTH_BYTES = 0x12,
};

#define HEALTH_MAINTENANCE_NEEDED 1U

/* Corrected errors are counted, and have their alerts, by the partition that they are in. */
enum partition {
    IN_VOLATILE,
    IN_PERSISTENT,
    PARTITION_COUNT,
};

#define HEALTH_CORRECTED(partition) BYTES_AT(0xA + 4 * (partition), 4)
#define HEALTH_CORRECTED_WARNING(partition) (0x10U << (partition)) /* in the additional status */

/* Tables 182 and 183, Get and Set Alert Configuration. */
enum {
    ALERTS_VALID = BYTES_AT(0, 1),
    ALERTS_PROGRAMMABLE = BYTES_AT(1, 1),
    ALERTS_BYTES = 0x10,

    SET_ALERTS_VALID = BYTES_AT(0, 1),
    SET_ALERTS_ENABLE = BYTES_AT(1, 1),
    SET_ALERTS_BYTES = 0xC,
};

#define ALERTS_CORRECTED(partition) BYTES_AT(0xC + 2 * (partition), 2)
#define SET_ALERTS_CORRECTED(partition) BYTES_AT(8 + 2 * (partition), 2)
#define ALERT_ON_LIFE_OR_TEMPERATURE 7U
#define ALERT_ON_CORRECTED(partition) (8U << (partition))

/* Tables 184 and 185, Get and Set Shutdown State. */
enum {
    SHUTDOWN_STATE = BYTES_AT(0, 1),
    SHUTDOWN_BYTES = 1,
};

#define SHUTDOWN_DIRTY 1U

/* Tables 186, 189 to 191 and 193: the inputs of the commands on poison and scans. */
enum {
    EXTENT_ADDRESS = BYTES_AT(0, 8), /* bits 5:0 are reserved */
    EXTENT_LINES = BYTES_AT(8, 8),
    EXTENT_BYTES = 0x10,

    INJECT_POISON_BYTES = 8,
    CLEAR_POISON_DATA_AT = 8,
    CLEAR_POISON_BYTES = 0x48,

    SCAN_FLAGS = BYTES_AT(0x10, 1),
    SCAN_BYTES = 0x11,
};

#define SCAN_WITHOUT_EVENTS 1U

/* Tables 187, 188, 192 and 194: their outputs. */
enum {
    POISON_LIST_FLAGS = BYTES_AT(0, 1),
    POISON_LIST_OVERFLOW_TIME = BYTES_AT(2, 8),
    POISON_LIST_COUNT = BYTES_AT(0xA, 2),

    SCAN_ESTIMATE_MS = BYTES_AT(0, 4),
    SCAN_ESTIMATE_BYTES = 4,

    SCAN_RESULTS_RESTART_ADDRESS = BYTES_AT(0, 8),
    SCAN_RESULTS_RESTART_LINES = BYTES_AT(8, 8),
    SCAN_RESULTS_FLAGS = BYTES_AT(0x10, 1),
    SCAN_RESULTS_COUNT = BYTES_AT(0x12, 2),

    MEDIA_ERRORS_AT = 0x20,               /* in both lists */
    MEDIA_ERROR_ADDRESS = BYTES_AT(0, 8), /* the source is in bits 2:0 */
    MEDIA_ERROR_LINES = BYTES_AT(8, 4),
    MEDIA_ERROR_BYTES = 0x10,
};

enum poison_list_flag {
    POISON_LIST_MORE = 1,
    POISON_LIST_OVERFLOW = 2,
    POISON_LIST_SCANNING = 4,
};

enum scan_results_flag {
    SCAN_RESULTS_MORE = 1,
    SCAN_RESULTS_STOPPED = 2,
};

enum poison_source {
    POISON_EXTERNAL = 1,
    POISON_INTERNAL = 2,
    POISON_INJECTED = 3,
};

/* Persistent memory security, section 8.2.9.5.6. The input of Unlock is just a passphrase. */
enum passphrase_type {
    MASTER_PASSPHRASE,
    USER_PASSPHRASE,
    PASSPHRASE_TYPES,
};

enum security_payload {
    SECURITY_STATE = BYTES_AT(0, 4),
    SECURITY_STATE_BYTES = 4,

    PASSPHRASE_BYTES = 0x20,
    PASSPHRASE_TYPE = BYTES_AT(0, 1),
    CURRENT_PASSPHRASE_AT = 0x20,
    NEW_PASSPHRASE_AT = 0x40, /* only in Set Passphrase; the others end here */
    SET_PASSPHRASE_BYTES = 0x60,
};

enum security_state {
    USER_IS_SET = 1,
    MASTER_IS_SET = 2,
    IS_LOCKED = 4,
    IS_FROZEN = 8,
    USER_IS_EXHAUSTED = 0x10, /* by wrong attempts */
    MASTER_IS_EXHAUSTED = 0x20,
};

/* Near-memory processing, on 64-bit words. docs/mailbox.md describes it. */
enum near_operation {
    NEAR_FILL,
    NEAR_COPY,
    NEAR_SUM,
    NEAR_SEARCH,
    NEAR_OPERATION_COUNT,
};

/* The input starts as an extent does. */
enum {
    NEAR_OPERATION = BYTES_AT(0x10, 1),
    NEAR_OPERAND = BYTES_AT(0x18, 8), /* the word to fill with or look for; where to copy to */
    NEAR_IGNORED_BITS = BYTES_AT(0x20, 8),
    NEAR_BYTES = 0x28,

    NEAR_RESULT_VALUE = BYTES_AT(0, 8), /* the sum, or the number of matches */
    NEAR_RESULT_FIRST_MATCH = BYTES_AT(8, 8),
    NEAR_RESULT_POISONED_LINES = BYTES_AT(0x10, 8),
    NEAR_RESULT_FIRST_POISONED = BYTES_AT(0x18, 8),
    NEAR_RESULT_TIME_PS = BYTES_AT(0x20, 8),
    NEAR_RESULT_BYTES = 0x28,
};

#define NEAR_NOWHERE UINT64_MAX /* in place of a first address */

#endif
