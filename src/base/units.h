/* Quantities as people write them: 80ns, 1.5 GiB, 25GB/s, 67%, 1e6, 1_000_000, 0x1000.
 *
 * Whole quantities are parsed exactly, and never rounded. A unit may be in any letter case, except
 * that bytes are a capital B, since b means bits, and that MW and MJ are not mW and mJ.
 * A bare 0 needs no unit. */
#ifndef FLITSIM_BASE_UNITS_H
#define FLITSIM_BASE_UNITS_H

#include "base/common.h"

enum quantity {
    /* These are whole. */
    QUANTITY_COUNT,
    QUANTITY_ADDRESS,       /* in bytes; the unit is optional */
    QUANTITY_SIZE,          /* in bytes */
    QUANTITY_TIME,          /* in picoseconds */
    QUANTITY_BANDWIDTH,     /* in bytes a second */
    QUANTITY_TRANSFER_RATE, /* in transfers a second */
    QUANTITY_FREQUENCY,     /* in hertz */
    QUANTITY_POWER,         /* in milliwatts */
    QUANTITY_ENERGY,        /* in nanojoules */

    /* These are real: the nearest double, where the last digit is within 27 places of the point. */
    QUANTITY_SHARE, /* 100% is 1 */
    QUANTITY_NUMBER,
};

/* Never negative. */
union amount {
    uint64_t whole;
    double real;
};

/* What is wrong and the remedy, worded to follow the text: "has no unit; write ...". */
struct complaint {
    char text[160];
};

struct quantity_text {
    char text[32];
};

static inline bool flitsim_quantity_is_real(enum quantity quantity)
{
    return quantity >= QUANTITY_SHARE;
}

/* Fills in *out, or else *why. */
bool flitsim_quantity_parse(enum quantity quantity, const char *text, union amount *out,
                            struct complaint *why);

/* A whole quantity in the largest unit that leaves no fraction. */
struct quantity_text flitsim_quantity_format(enum quantity quantity, uint64_t value);

#endif
