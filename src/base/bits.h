/* Bit fields in arrays of 64-bit words. Bit n is bit n % 64 of word n / 64.
 *
 * A layout is declared once, as a list of X(CONSTANT, "Name", lsb, width) rows. FIELD_CONSTANT
 * makes from it an enum for the accessors, which then compile to a shift and a mask. FIELD_ROW
 * makes from it a table for code that prints or checks layouts. */
#ifndef FLITSIM_BASE_BITS_H
#define FLITSIM_BASE_BITS_H

#include <string.h>

#include "base/common.h"

/* A field's position and width, as one integer constant. The width is 1 to 64. */
#define FIELD(lsb, width) ((lsb) << 8 | (width))
#define FIELD_LSB(field) ((unsigned)(field) >> 8)
#define FIELD_WIDTH(field) ((unsigned)(field)&0xFFU)

struct named_field {
    const char *name; /* NULL ends a table */
    unsigned field;
};

#define FIELD_CONSTANT(constant, name, lsb, width) constant = FIELD(lsb, width),
#define FIELD_ROW(constant, name, lsb, width) { name, FIELD(lsb, width) },

/* `width` ones, for a width of 1 to 64. */
static ALWAYS_INLINED uint64_t flitsim_ones(unsigned width)
{
    return UINT64_MAX >> (64 - width);
}

static ALWAYS_INLINED uint64_t flitsim_bits_get(const uint64_t *words, unsigned field)
{
    unsigned word = FIELD_LSB(field) / 64;
    unsigned shift = FIELD_LSB(field) % 64;
    uint64_t value = words[word] >> shift;

    if (shift != 0 && shift + FIELD_WIDTH(field) > 64)
        value |= words[word + 1] << (64 - shift);
    return value & flitsim_ones(FIELD_WIDTH(field));
}

/* The value fits the field. */
static inline void flitsim_bits_set(uint64_t *words, unsigned field, uint64_t value)
{
    unsigned word = FIELD_LSB(field) / 64;
    unsigned shift = FIELD_LSB(field) % 64;
    uint64_t mask = flitsim_ones(FIELD_WIDTH(field));

    assert(value <= mask);
    words[word] = (words[word] & ~(mask << shift)) | value << shift;
    if (shift != 0 && shift + FIELD_WIDTH(field) > 64)
        words[word + 1] = (words[word + 1] & ~(mask >> (64 - shift))) | value >> (64 - shift);
}

static inline uint32_t flitsim_load_le32(const uint8_t *bytes)
{
    uint32_t value = 0;

    memcpy(&value, bytes, sizeof(value));
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    value = __builtin_bswap32(value);
#endif
    return value;
}

static inline void flitsim_store_le32(uint8_t *bytes, uint32_t value)
{
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    value = __builtin_bswap32(value);
#endif
    memcpy(bytes, &value, sizeof(value));
}

static inline uint64_t flitsim_load_le64(const uint8_t *bytes)
{
    uint64_t value = 0;

    memcpy(&value, bytes, sizeof(value));
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    value = __builtin_bswap64(value);
#endif
    return value;
}

static inline void flitsim_store_le64(uint8_t *bytes, uint64_t value)
{
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    value = __builtin_bswap64(value);
#endif
    memcpy(bytes, &value, sizeof(value));
}

#endif
