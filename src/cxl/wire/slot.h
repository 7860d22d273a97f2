/* The slot formats of 68-byte flits (CXL 2.0 section 4.2.3). */
#ifndef FLITSIM_CXL_WIRE_SLOT_H
#define FLITSIM_CXL_WIRE_SLOT_H

#include "cxl/wire/flit.h"

#define SLOT_FORMATS 8U /* the values of a 3-bit field */
#define MOST_PLACES 5U
#define FORMAT_G0 0U /* data or byte enables */
#define FORMAT_H6 6U /* a MAC */

/* An NDR as CXL 1.1 had it: all but DevLoad. */
#define SHORT_NDR_BITS FIELD(0, FIELD_LSB(S2M_NDR_DEV_LOAD))

/* Room for one message. */
struct place {
    uint8_t channel; /* an enum channel */
    uint8_t lsb;     /* within the slot */
    /* If not zero, this NDR keeps its CXL 1.1 length, and its DevLoad sits here instead. */
    uint8_t dev_load_lsb;
};

struct slot_format {
    bool defined;                     /* false for a reserved format */
    uint8_t place_count;              /* 0 for G0 and H6 */
    struct place places[MOST_PLACES]; /* from the lowest bit up */
};

/* By direction, by whether the slot is generic (1 to 3) rather than the header slot, by number. */
extern const struct slot_format flitsim_slot_formats[DIRECTION_COUNT][2][SLOT_FORMATS];

static inline const struct slot_format *flitsim_slot_format(enum direction direction, unsigned slot,
                                                            unsigned number)
{
    return &flitsim_slot_formats[direction][slot != 0][number];
}

__extension__ typedef unsigned __int128 slot_bits;

static inline slot_bits flitsim_slot_join(const uint64_t words[2])
{
    return (slot_bits)words[1] << 64 | words[0];
}

static inline slot_bits flitsim_slot_load(const uint8_t bytes[CHUNK_BYTES])
{
    return (slot_bits)flitsim_load_le64(bytes + 8) << 64 | flitsim_load_le64(bytes);
}

static inline void flitsim_slot_store(uint8_t bytes[CHUNK_BYTES], slot_bits slot)
{
    flitsim_store_le64(bytes, (uint64_t)slot);
    flitsim_store_le64(bytes + 8, (uint64_t)(slot >> 64));
}

/* Writes a message's bits into its place, which holds zeros. */
static inline void flitsim_slot_put(uint64_t slot[2], struct place place, const uint64_t bits[2])
{
    slot_bits placed = flitsim_slot_join(bits) << place.lsb;

    if (place.dev_load_lsb != 0) {
        placed = (slot_bits)flitsim_bits_get(bits, SHORT_NDR_BITS) << place.lsb |
                 (slot_bits)flitsim_bits_get(bits, S2M_NDR_DEV_LOAD) << place.dev_load_lsb;
    }
    slot[0] |= (uint64_t)placed;
    slot[1] |= (uint64_t)(placed >> 64);
}

/* Reads a message's bits from its place. */
static inline void flitsim_slot_get(const uint64_t slot[2], struct place place, uint64_t bits[2])
{
    slot_bits all = flitsim_slot_join(slot);
    slot_bits mask = ((slot_bits)1 << flitsim_channels[place.channel].width) - 1;
    slot_bits message = all >> place.lsb & mask;

    bits[0] = (uint64_t)message;
    bits[1] = (uint64_t)(message >> 64);
    if (place.dev_load_lsb != 0)
        flitsim_bits_set(bits, S2M_NDR_DEV_LOAD, (uint64_t)(all >> place.dev_load_lsb) & 3);
}

#endif
