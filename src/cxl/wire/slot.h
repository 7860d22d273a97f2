/* The slot formats of 68-byte flits (CXL 2.0 section 4.2.3). */
#ifndef FLITSIM_CXL_WIRE_SLOT_H
#define FLITSIM_CXL_WIRE_SLOT_H

#include "cxl/wire/flit.h"

#define SLOT_FORMATS 8U /* the values of a 3-bit field */
#define MOST_PLACES 5U
#define FORMAT_G0 0U /* data or byte enables */

/* Room for one message. */
struct place {
    uint8_t channel; /* an enum channel */
    uint8_t lsb;     /* within the slot */
    /* If not zero, this NDR keeps its CXL 1.1 length, and its DevLoad sits here instead. */
    uint8_t dev_load_lsb;
};

struct slot_format {
    bool defined;                     /* false for a reserved format */
    uint8_t place_count;              /* 0 for G0, and for H6, which holds a MAC */
    struct place places[MOST_PLACES]; /* from the lowest bit up */
};

/* By direction, by whether the slot is generic (1 to 3) rather than the header slot, by number. */
extern const struct slot_format flitsim_slot_formats[DIRECTION_COUNT][2][SLOT_FORMATS];

static inline const struct slot_format *flitsim_slot_format(enum direction direction, unsigned slot,
                                                            unsigned number)
{
    return &flitsim_slot_formats[direction][slot != 0][number];
}

/* Writes a message's bits into its place, which holds zeros. */
void flitsim_slot_put(uint64_t slot[2], struct place place, const uint64_t bits[2]);

/* Reads a message's bits from its place. */
void flitsim_slot_get(const uint64_t slot[2], struct place place, uint64_t bits[2]);

#endif
