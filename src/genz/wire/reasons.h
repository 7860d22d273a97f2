/* The Reasons that acknowledge a request, and their classes. */
#ifndef FLITSIM_GENZ_WIRE_REASONS_H
#define FLITSIM_GENZ_WIRE_REASONS_H

#include "base/common.h"

#define GENZ_REASONS 64U

/* Those that the model gives by itself. flitsim_genz_reasons has all. */
enum {
    REASON_NO_ERROR = 0x00,
    REASON_UNEXPECTED = 0x01,
    REASON_UNSUPPORTED = 0x02,
    REASON_MALFORMED = 0x03,
    REASON_AKEY = 0x06,
    REASON_PERMISSION = 0x07,
    REASON_CONTAINMENT = 0x08,
    REASON_RNR_EPOCH0 = 0x0A,
    REASON_RNR_EPOCH1 = 0x0B,
    REASON_CORRECTED = 0x0C,
    REASON_UNCORRECTABLE = 0x0D,
    REASON_POISON = 0x0E,
    REASON_FATAL_MEDIA = 0x11,
    REASON_BAD_ADDRESS = 0x15,
    REASON_POWERING_OFF = 0x1D,
    REASON_RETRANSMISSION_LIMIT = 0x22,
};

enum reason_class {
    CLASS_NO_ERROR,
    CLASS_TRANSIENT_ERROR,
    CLASS_NON_TRANSIENT_ERROR,
    CLASS_TRANSIENT_CONDITION,
    CLASS_NON_TRANSIENT_CONDITION,
    CLASS_COUNT,
};

#define NO_ERROR_BIT UINT8_MAX

struct genz_reason {
    const char *name;  /* such as "rnr-epoch-0"; NULL for a code that is not assigned */
    uint8_t class;     /* an enum reason_class */
    uint8_t error_bit; /* of C-Error Status; or NO_ERROR_BIT */
};

extern const struct genz_reason flitsim_genz_reasons[GENZ_REASONS];

/* Such as "transient-condition". */
extern const char *const flitsim_genz_class_names[CLASS_COUNT];

/* A code that is not assigned counts as a non-transient error. */
static inline enum reason_class flitsim_genz_class_of(unsigned reason)
{
    return flitsim_genz_reasons[reason].name != NULL ? flitsim_genz_reasons[reason].class
                                                     : CLASS_NON_TRANSIENT_ERROR;
}

static inline bool flitsim_genz_is_transient(enum reason_class class)
{
    return class == CLASS_TRANSIENT_ERROR || class == CLASS_TRANSIENT_CONDITION;
}

static inline bool flitsim_genz_is_rnr(unsigned reason)
{
    return reason == REASON_RNR_EPOCH0 || reason == REASON_RNR_EPOCH1;
}

/* Whether it tells the state of the media, and so may be in a Read Response. */
static inline bool flitsim_genz_is_of_media(unsigned reason)
{
    return reason >= REASON_CORRECTED && reason <= REASON_POISON;
}

#endif
