/* Codes, status bits and Event-Specific fields are those of linux-genz/genz-utils. No public source
 * gives each code its level; docs/genz-packets.md says which levels are assumed. */
#include "genz/wire/causes.h"

#include "genz/wire/reasons.h"

#define BIT(n) (UINT64_C(1) << (n))
#define BITS(low, high) (UINT64_MAX >> (63 - (high)) & UINT64_MAX << (low))

/* Those that a Reason has, and no other cause. */
#define PROTOCOL_BITS (BITS(3, 7) | BIT(10) | BIT(13) | BITS(21, 23) | BIT(25) | BITS(27, 29))

#define LAST_PROTOCOL_EVENT 0x01U

struct event_code {
    const char *name;
    uint8_t level;
    uint8_t telling_bits; /* of the Event-Specific field: they tell its causes apart */
};

/* clang-format off */
static const struct event_code event_codes[] = {
    [0x00] = { "recoverable protocol error",       LEVEL_RECOVERABLE, 0 },
    [0x01] = { "unrecoverable protocol error",     LEVEL_SERIOUS,     0 },
    [0x02] = { "possibly malicious packet",        LEVEL_SERIOUS,     0 },
    [0x03] = { "interface error",                  LEVEL_SERIOUS,     0xF },
    [0x04] = { "component containment",            LEVEL_CRITICAL,    0 },
    [0x07] = { "full interface reset",             LEVEL_RECOVERABLE, 0 },
    [0x08] = { "warm interface reset",             LEVEL_RECOVERABLE, 0 },
    [0x09] = { "new peer component",               LEVEL_RESOURCE,    0 },
    [0x0A] = { "unreachable destination",          LEVEL_SERIOUS,     0 },
    [0x0B] = { "excessive RNR NAKs",               LEVEL_SERIOUS,     0 },
    [0x0D] = { "fatal media error containment",    LEVEL_CRITICAL,    0 },
    [0x0E] = { "primary media log",                LEVEL_RECOVERABLE, 0 },
    [0x0F] = { "secondary media log",              LEVEL_RECOVERABLE, 0 },
    [0x10] = { "invalid component image",          LEVEL_SERIOUS,     0 },
    [0x11] = { "thermal shutdown",                 LEVEL_CRITICAL,    0 },
    [0x12] = { "peer left low power",              LEVEL_RESOURCE,    0x1 },
    [0x13] = { "power fault",                      LEVEL_CRITICAL,    0 },
    [0x14] = { "auxiliary power",                  LEVEL_RESOURCE,    0 },
    [0x15] = { "firmware error",                   LEVEL_SERIOUS,     0 },
    [0x16] = { "low-power change",                 LEVEL_RESOURCE,    0x7 },
    [0x17] = { "peer entered low power",           LEVEL_RESOURCE,    0x1 },
    [0x18] = { "emergency power reduction",        LEVEL_CRITICAL,    0 },
    [0x19] = { "power-off transition",             LEVEL_RESOURCE,    0 },
    [0x1A] = { "power restored",                   LEVEL_RESOURCE,    0 },
    [0x1B] = { "interface performance degraded",   LEVEL_RECOVERABLE, 0 },
    [0x1D] = { "media maintenance needed",         LEVEL_RESOURCE,    0 },
    [0x1E] = { "media maintenance override",       LEVEL_RESOURCE,    0 },
    [0x1F] = { "transient error threshold passed", LEVEL_RECOVERABLE, 0 },
    [0x20] = { "vendor C-Event",                   LEVEL_RESOURCE,    0 },
    [0x21] = { "vendor I-Event",                   LEVEL_RESOURCE,    0 },
    [0x22] = { "non-fatal internal error",         LEVEL_RECOVERABLE, 0 },
    [0x23] = { "fatal internal error",             LEVEL_CRITICAL,    0 },
    [0x24] = { "thermal throttling began",         LEVEL_RECOVERABLE, 0 },
    [0x25] = { "thermal throttling ended",         LEVEL_RECOVERABLE, 0 },
    [0x28] = { "mechanical event",                 LEVEL_RESOURCE,    0x1F },
    [0x29] = { "excessive retries",                LEVEL_SERIOUS,     0 },
    [0x2A] = { "BIST failure",                     LEVEL_CRITICAL,    0 },
    [0x2B] = { "P2P non-transient error",          LEVEL_SERIOUS,     0 },
};
/* clang-format on */

const struct genz_cause_info flitsim_genz_causes[CAUSE_COUNT] = {
    [CAUSE_PROTOCOL_ERROR] = { "protocol-error", 0x00, C_ERROR, PROTOCOL_BITS, 0 },
    [CAUSE_ACCESS_VIOLATION] = { "access-violation", 0x00, C_ERROR, BITS(8, 9), 0 },
    [CAUSE_CONTAINMENT] = { "containment", 0x04, C_ERROR, BIT(0), 0 },
    [CAUSE_FATAL_MEDIA_ERROR] = { "fatal-media-error", 0x0D, C_ERROR, BIT(12), 0 },
    [CAUSE_FATAL_ERROR] = { "fatal-error", 0x23, C_ERROR, BIT(2), 0 },
    [CAUSE_NON_FATAL_ERROR] = { "non-fatal-error", 0x22, C_ERROR, BIT(1), 0 },
    [CAUSE_EXCESSIVE_RETRIES] = { "excessive-retries", 0x29, C_ERROR, BIT(11), 0 },
    [CAUSE_VENDOR_ERROR] = { "vendor-error", 0xF0, C_ERROR, BITS(56, 63), 0 },
    [CAUSE_BIST_FAILURE] = { "bist-failure", 0x2A, C_EVENT, BIT(0), 0 },
    [CAUSE_UNREACHABLE] = { "unreachable", 0x0A, C_EVENT, BIT(1), 0 },
    [CAUSE_EXCESSIVE_RNR] = { "excessive-rnr", 0x0B, C_EVENT, BIT(2), 0 },
    [CAUSE_THERMAL_SHUTDOWN] = { "thermal-shutdown", 0x11, C_EVENT, BIT(4), 0 },
    [CAUSE_THROTTLING_BEGAN] = { "throttling-began", 0x24, C_EVENT, BIT(20), 0 },
    [CAUSE_THROTTLING_ENDED] = { "throttling-ended", 0x25, C_EVENT, BIT(21), 0 },
    [CAUSE_MALICIOUS_PACKET] = { "malicious-packet", 0x02, C_EVENT, BIT(5), 0 },
    [CAUSE_LOW_POWER_ENTRY] = { "low-power-entry", 0x16, C_EVENT, BIT(7), 0 },
    [CAUSE_LOW_POWER_EXIT] = { "low-power-exit", 0x16, C_EVENT, BIT(8), 1 },
    [CAUSE_PEER_LOW_POWER_ENTRY] = { "peer-low-power-entry", 0x17, C_EVENT, BIT(23), 1 },
    [CAUSE_PEER_LOW_POWER_EXIT] = { "peer-low-power-exit", 0x12, C_EVENT, BIT(24), 1 },
    [CAUSE_EMERGENCY_POWER_REDUCTION] = { "emergency-power-reduction", 0x18, C_EVENT, BIT(12), 0 },
    [CAUSE_POWER_OFF] = { "power-off", 0x19, C_EVENT, BIT(14), 0 },
    [CAUSE_POWER_RESTORED] = { "power-restored", 0x1A, C_EVENT, BIT(15), 0 },
    [CAUSE_MEDIA_MAINTENANCE] = { "media-maintenance", 0x1D, C_EVENT, BIT(16), 0 },
    [CAUSE_VENDOR_EVENT] = { "vendor-event", 0xF4, C_EVENT, BITS(60, 63), 0 },
    [CAUSE_NEW_PEER] = { "new-peer", 0x09, I_EVENT, BIT(2), 0 },
    [CAUSE_LINK_FAILURE] = { "link-failure", 0x03, I_ERROR, BIT(5), 5 },
    [CAUSE_RELAY_FAILURE] = { "relay-failure", 0x03, I_ERROR, BIT(8), 8 },
    [CAUSE_INSERTION] = { "insertion", 0x28, MECHANICAL_EVENT, BIT(0), 0 },
    [CAUSE_REMOVAL] = { "removal", 0x28, MECHANICAL_EVENT, BIT(1), 1 },
    [CAUSE_ATTENTION_BUTTON] = { "attention-button", 0x28, MECHANICAL_EVENT, BIT(2), 2 },
    [CAUSE_POWER_FAULT] = { "power-fault", 0x13, MECHANICAL_EVENT, BIT(10), 0 },
};

const char *const flitsim_genz_level_names[LEVEL_COUNT] = {
    [LEVEL_CRITICAL] = "critical",
    [LEVEL_SERIOUS] = "serious",
    [LEVEL_RECOVERABLE] = "recoverable",
    [LEVEL_RESOURCE] = "resource",
};

static bool is_architected(unsigned code)
{
    return code < COUNT_OF(event_codes) && event_codes[code].name != NULL;
}

static enum genz_cause vendor_cause(unsigned code)
{
    return code < flitsim_genz_causes[CAUSE_VENDOR_EVENT].code ? CAUSE_VENDOR_ERROR
                                                               : CAUSE_VENDOR_EVENT;
}

static enum genz_cause protocol_cause(unsigned reason)
{
    return reason == REASON_AKEY || reason == REASON_PERMISSION ? CAUSE_ACCESS_VIOLATION
                                                                : CAUSE_PROTOCOL_ERROR;
}

enum genz_cause flitsim_genz_cause_of(unsigned code, uint32_t es)
{
    if (code <= LAST_PROTOCOL_EVENT)
        return protocol_cause(es % GENZ_REASONS);
    if (code >= GENZ_FIRST_VENDOR_EVENT)
        return vendor_cause(code);
    for (enum genz_cause cause = 0; cause < CAUSE_COUNT; cause++) {
        const struct genz_cause_info *info = &flitsim_genz_causes[cause];

        if (is_architected(code) && info->code == code &&
            info->es == (es & event_codes[code].telling_bits))
            return cause;
    }
    return CAUSE_COUNT;
}

const char *flitsim_genz_event_name(unsigned code)
{
    if (code >= GENZ_FIRST_VENDOR_EVENT)
        return vendor_cause(code) == CAUSE_VENDOR_ERROR ? "vendor error" : "vendor event";
    return is_architected(code) ? event_codes[code].name : NULL;
}

enum genz_level flitsim_genz_level_of(unsigned code)
{
    return is_architected(code) ? event_codes[code].level : LEVEL_RESOURCE;
}
