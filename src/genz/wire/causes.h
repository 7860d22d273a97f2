/* What an Unsolicited Event can report: the codes with their precedence, and the causes with the
 * status bit that records each. */
#ifndef FLITSIM_GENZ_WIRE_CAUSES_H
#define FLITSIM_GENZ_WIRE_CAUSES_H

#include "base/common.h"

#define GENZ_EVENT_CODES 256U
#define GENZ_FIRST_VENDOR_EVENT 0xF0U

/* Highest first. */
enum genz_level {
    LEVEL_CRITICAL,
    LEVEL_SERIOUS,
    LEVEL_RECOVERABLE,
    LEVEL_RESOURCE,
    LEVEL_COUNT,
};

/* Each has a Status, a Detect and a signal target for every bit. */
enum genz_status_register {
    C_ERROR,
    C_EVENT,
    I_EVENT,
    I_ERROR, /* in the Interface structure */
    MECHANICAL_EVENT,
    STATUS_REGISTER_COUNT,
};

enum genz_cause {
    /* The Reason chooses the status bit of these two, and its class their code. */
    CAUSE_PROTOCOL_ERROR,
    CAUSE_ACCESS_VIOLATION,

    CAUSE_CONTAINMENT,
    CAUSE_FATAL_MEDIA_ERROR,
    CAUSE_FATAL_ERROR,
    CAUSE_NON_FATAL_ERROR,
    CAUSE_EXCESSIVE_RETRIES,
    CAUSE_VENDOR_ERROR, /* codes F0 to F3 */

    CAUSE_BIST_FAILURE,
    CAUSE_UNREACHABLE,
    CAUSE_EXCESSIVE_RNR,
    CAUSE_THERMAL_SHUTDOWN,
    CAUSE_THROTTLING_BEGAN,
    CAUSE_THROTTLING_ENDED,
    CAUSE_MALICIOUS_PACKET,
    CAUSE_LOW_POWER_ENTRY,
    CAUSE_LOW_POWER_EXIT,
    CAUSE_PEER_LOW_POWER_ENTRY,
    CAUSE_PEER_LOW_POWER_EXIT,
    CAUSE_EMERGENCY_POWER_REDUCTION,
    CAUSE_POWER_OFF,
    CAUSE_POWER_RESTORED,
    CAUSE_MEDIA_MAINTENANCE,
    CAUSE_VENDOR_EVENT, /* codes F4 to FF */

    CAUSE_NEW_PEER,
    CAUSE_LINK_FAILURE,
    CAUSE_RELAY_FAILURE,

    CAUSE_INSERTION,
    CAUSE_REMOVAL,
    CAUSE_ATTENTION_BUTTON,
    CAUSE_POWER_FAULT,
    CAUSE_COUNT,
};

struct genz_cause_info {
    const char *name; /* such as "thermal-shutdown" */
    uint8_t code;     /* the first, if it has several */
    uint8_t status;   /* an enum genz_status_register */
    uint64_t bits;    /* of that register: one, unless a Reason or a vendor code chooses */
    uint32_t es;      /* the Event-Specific field, as far as the cause fixes it */
};

extern const struct genz_cause_info flitsim_genz_causes[CAUSE_COUNT];
extern const char *const flitsim_genz_level_names[LEVEL_COUNT];

/* What an event's packet stands for, or CAUSE_COUNT. */
enum genz_cause flitsim_genz_cause_of(unsigned code, uint32_t es);

/* Such as "new peer component"; NULL for a code that is not assigned. */
const char *flitsim_genz_event_name(unsigned code);

/* LEVEL_RESOURCE for a code that is not assigned. */
enum genz_level flitsim_genz_level_of(unsigned code);

#endif
