/* The codes, classes and bits are those of linux-genz/genz-utils, but for the classes of 0A, 0B, 15
 * and 1A. There it differs from "Gen-Z Unsolicited Events and Acknowledgments", which is followed:
 * an RNR NAK must never count as success. */
#include "genz/wire/reasons.h"

/* clang-format off */
const struct genz_reason flitsim_genz_reasons[GENZ_REASONS] = {
    [0x00] = { "no-error",                      CLASS_NO_ERROR,                NO_ERROR_BIT },
    [0x01] = { "unexpected-packet",             CLASS_NON_TRANSIENT_ERROR,     7 },
    [0x02] = { "unsupported-request",           CLASS_NON_TRANSIENT_ERROR,     3 },
    [0x03] = { "malformed-packet",              CLASS_NON_TRANSIENT_ERROR,     4 },
    [0x04] = { "non-fatal-execution-error",     CLASS_TRANSIENT_ERROR,         5 },
    [0x05] = { "fatal-execution-error",         CLASS_NON_TRANSIENT_ERROR,     6 },
    [0x06] = { "invalid-access-key",            CLASS_NON_TRANSIENT_ERROR,     8 },
    [0x07] = { "invalid-access-permission",     CLASS_NON_TRANSIENT_ERROR,     9 },
    [0x08] = { "component-containment",         CLASS_NON_TRANSIENT_CONDITION, 0 },
    [0x09] = { "execution-aborted",             CLASS_NON_TRANSIENT_ERROR,     10 },
    [0x0A] = { "rnr-epoch-0",                   CLASS_TRANSIENT_CONDITION,     NO_ERROR_BIT },
    [0x0B] = { "rnr-epoch-1",                   CLASS_TRANSIENT_CONDITION,     NO_ERROR_BIT },
    [0x0C] = { "data-corrected",                CLASS_TRANSIENT_CONDITION,     5 },
    [0x0D] = { "data-uncorrectable",            CLASS_NON_TRANSIENT_CONDITION, 5 },
    [0x0E] = { "poison-detected",               CLASS_NON_TRANSIENT_CONDITION, 5 },
    [0x0F] = { "poisoning-failed",              CLASS_NON_TRANSIENT_ERROR,     5 },
    [0x10] = { "se-in-progress",                CLASS_TRANSIENT_CONDITION,     5 },
    [0x11] = { "fatal-media-error",             CLASS_NON_TRANSIENT_ERROR,     6 },
    [0x12] = { "emergency-power-reduction",     CLASS_TRANSIENT_CONDITION,     6 },
    [0x13] = { "insufficient-space",            CLASS_NON_TRANSIENT_CONDITION, 21 },
    [0x14] = { "transition-aborted",            CLASS_NON_TRANSIENT_CONDITION, NO_ERROR_BIT },
    [0x15] = { "unsupported-service",           CLASS_NON_TRANSIENT_CONDITION, 22 },
    [0x16] = { "insufficient-resources",        CLASS_TRANSIENT_CONDITION,     23 },
    [0x17] = { "exclusive-granted",             CLASS_NO_ERROR,                NO_ERROR_BIT },
    [0x18] = { "cannot-grant",                  CLASS_NO_ERROR,                NO_ERROR_BIT },
    [0x19] = { "wake-failure",                  CLASS_NO_ERROR,                NO_ERROR_BIT },
    [0x1A] = { "sod-transient-error",           CLASS_TRANSIENT_ERROR,         NO_ERROR_BIT },
    [0x1B] = { "invalid-capabilities",          CLASS_NON_TRANSIENT_ERROR,     5 },
    [0x1C] = { "primary-backup-operation",      CLASS_TRANSIENT_CONDITION,     5 },
    [0x1D] = { "powering-off",                  CLASS_NON_TRANSIENT_CONDITION, 6 },
    [0x1E] = { "no-error-write-msg",            CLASS_NO_ERROR,                NO_ERROR_BIT },
    [0x1F] = { "media-endurance",               CLASS_NON_TRANSIENT_CONDITION, 6 },
    [0x20] = { "no-error-home-agent",           CLASS_NO_ERROR,                NO_ERROR_BIT },
    [0x21] = { "persistent-flush-failed",       CLASS_NON_TRANSIENT_CONDITION, 25 },
    [0x22] = { "retransmission-limit",          CLASS_NON_TRANSIENT_ERROR,     11 },
    [0x23] = { "t10-dif-error",                 CLASS_NON_TRANSIENT_ERROR,     6 },
    [0x24] = { "buffer-aead-failure",           CLASS_NON_TRANSIENT_ERROR,     27 },
    [0x25] = { "security-session-failure",      CLASS_NON_TRANSIENT_ERROR,     28 },
    [0x26] = { "security-error",                CLASS_NON_TRANSIENT_ERROR,     13 },
    [0x27] = { "no-error-enqueue",              CLASS_NO_ERROR,                NO_ERROR_BIT },
    [0x28] = { "encryption-key-failure",        CLASS_NON_TRANSIENT_ERROR,     29 },
    [0x29] = { "no-error-write-msg-completion", CLASS_NO_ERROR,                NO_ERROR_BIT },
    [0x2A] = { "rar",                           CLASS_NO_ERROR,                NO_ERROR_BIT },
};
/* clang-format on */

const char *const flitsim_genz_class_names[CLASS_COUNT] = {
    [CLASS_NO_ERROR] = "no-error",
    [CLASS_TRANSIENT_ERROR] = "transient-error",
    [CLASS_NON_TRANSIENT_ERROR] = "non-transient-error",
    [CLASS_TRANSIENT_CONDITION] = "transient-condition",
    [CLASS_NON_TRANSIENT_CONDITION] = "non-transient-condition",
};
