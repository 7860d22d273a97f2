/* A packet whose fields are found by name, in any letter case: what decode and encode share. */
#ifndef FLITSIM_GENZ_WIRE_IMAGE_H
#define FLITSIM_GENZ_WIRE_IMAGE_H

#include "genz/wire/layout.h"

struct genz_image {
    enum genz_format format;
    uint32_t words[WORD_COUNT];
    struct genz_packet packet; /* its byte strings, and which parts it has */
};

/* A row of layout.h. */
struct genz_row {
    const char *name; /* NULL ends a table */
    uint8_t word, lsb, width, from;
};

/* The common rows, the format's own, and the framing. */
extern const struct genz_row *const flitsim_genz_rows[GENZ_FORMAT_COUNT];

/* For the reserved bits of each word, such as "DW2.Reserved". NULL if no format has any there. */
extern const char *const flitsim_genz_reserved_names[WORD_COUNT];

/* The first row of a field; NULL if the format has no such field. */
const struct genz_row *flitsim_genz_find_row(enum genz_format format, const char *name);

/* These two give 0 for a field that the format lacks. */
uint64_t flitsim_genz_largest(enum genz_format format, const char *name);
uint64_t flitsim_genz_image_get(const struct genz_image *image, const char *name);

/* The field is zero so far, and the value fits it. */
void flitsim_genz_image_set(struct genz_image *image, const char *name, uint64_t value);

/* The bits that no row has, in a word that the format uses. */
uint32_t flitsim_genz_reserved_bits(enum genz_format format, enum genz_word word);

#endif
