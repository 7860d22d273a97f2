/* Lets one function describe a kind of packet both for decoding and for encoding. It visits the
 * fields in turn, each with the value that it has so far. A decoding walk shows that value. An
 * encoding walk replaces it, if the field is given, so what follows may depend on it either way. */
#ifndef FLITSIM_BASE_CODEC_WALK_H
#define FLITSIM_BASE_CODEC_WALK_H

#include "base/bits.h"
#include "base/codec.h"

#define WALK_WORDS 4U

/* Names for the values of a field. One may be NULL. */
struct value_names {
    const char *const *names;
    size_t count;
};

#define NAMES(array) (&(const struct value_names){ array, COUNT_OF(array) })

/* A row of a table that says which fields have them. */
struct field_names {
    unsigned field; /* 0 ends the table */
    struct value_names names;
};

#define NAMES_OF(field, array)     \
    {                              \
        field,                     \
        {                          \
            array, COUNT_OF(array) \
        }                          \
    }

/* NULL if the table has none for the field. */
static inline const struct value_names *flitsim_find_names(const struct field_names *row,
                                                           unsigned field)
{
    while (row->field != 0 && row->field != field)
        row++;
    return row->field != 0 ? &row->names : NULL;
}

struct walk {
    struct decoded *decoded; /* NULL while encoding */

    /* The packet's bit fields, and those of their bits that have been visited. */
    uint64_t bits[WALK_WORDS];
    uint64_t visited[WALK_WORDS];

    /* Of an encoding. The first error stands, and the walk goes on without effect. */
    const struct assignment *assignments;
    size_t count;
    const char *names[MOST_FIELDS]; /* that it has met */
    size_t name_count;
    enum flitsim_status status;
    flitsim_error **err;
};

struct walk flitsim_walk_decoding(struct decoded *decoded);
struct walk flitsim_walk_encoding(const struct assignment *assignments, size_t count,
                                  flitsim_error **err);

/* Ends an encoding, and refuses a field that it has not met: "`packet` has no field 'Tag'; `hint`".
 */
enum flitsim_status flitsim_walk_finish(struct walk *walk, const char *packet, const char *hint);

PRINTF_LIKE(2, 3) void flitsim_walk_refuse(struct walk *walk, const char *format, ...);

/* The text given for a field, or NULL. */
const char *flitsim_walk_given(const struct walk *walk, const char *name);

/* Whether to visit an optional field: if the bytes have it, or if it is given. */
bool flitsim_walk_has(struct walk *walk, const char *name, bool in_bytes);

/* Visiting. Each returns the field's value, or the size of its bytes. */

uint64_t flitsim_walk_number(struct walk *walk, const struct number_field *field, uint64_t value);
size_t flitsim_walk_bytes(struct walk *walk, const char *name, uint8_t *bytes, size_t size_bytes,
                          size_t capacity);

/* A field of `bits`. `names` may be NULL. */
uint64_t flitsim_walk_field(struct walk *walk, const char *name, unsigned field,
                            const struct value_names *names);

/* Those bits of a field that have not been visited. They are shown if one is set. */
void flitsim_walk_rest(struct walk *walk, const char *name, unsigned field);

/* A CRC or a copy, which is `right` unless it is given. A decoding has `found` it. */
uint64_t flitsim_walk_check(struct walk *walk, const char *name, unsigned width, uint64_t found,
                            uint64_t right);

/* Gives a field of `bits` the value that stands for it in a visit of another name or shape. */
void flitsim_walk_put(struct walk *walk, unsigned field, uint64_t value);

/* Only while encoding: the value that a field has unless it is given. */
void flitsim_walk_preset(struct walk *walk, unsigned field, uint64_t value);

/* Only while decoding: explains the field that was visited last; notes the first broken rule. */
PRINTF_LIKE(2, 3) void flitsim_walk_mean(struct walk *walk, const char *format, ...);
void flitsim_walk_breaks(struct walk *walk, const char *rule);

#endif
