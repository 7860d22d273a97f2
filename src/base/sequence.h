/* A sequence diagram in plain ASCII. Zeroed, it is empty.
 *
 *        dev0          home
 *     1    |--RdOwn----->|
 *       [IE_GD]          |
 *     2    |<------GO-E--|
 *
 * Columns are as far apart as their labels need. Running out of memory shows when the diagram is
 * written, as the text's `failed`. */
#ifndef FLITSIM_BASE_SEQUENCE_H
#define FLITSIM_BASE_SEQUENCE_H

#include "base/text.h"

#define MOST_PARTICIPANTS 80U

struct sequence {
    size_t column_count;
    size_t names[MOST_PARTICIPANTS]; /* these and all other strings are offsets in `strings` */
    size_t lead;                     /* of the next line, plus one; zero for none */
    struct text strings;
    struct text lines; /* an array of records */
};

/* Adds a column at the right, and returns its index. One that no line uses is left out. */
size_t flitsim_sequence_column(struct sequence *sequence, const char *name);

/* Gives the next line a label in the left margin, such as a step's number or a time. */
PRINTF_LIKE(2, 3) void flitsim_sequence_lead(struct sequence *sequence, const char *format, ...);

/* Each adds a line. An arrow from a column to itself is a note. */
PRINTF_LIKE(4, 5)
void flitsim_sequence_arrow(struct sequence *sequence, size_t from, size_t to, const char *format,
                            ...);
PRINTF_LIKE(3, 4)
void flitsim_sequence_note(struct sequence *sequence, size_t column, const char *format, ...);

/* Appends the diagram. Each of its lines ends in a newline. */
void flitsim_sequence_write(const struct sequence *sequence, struct text *out);

/* Leaves the diagram empty, and fit for use. */
void flitsim_sequence_free(struct sequence *sequence);

#endif
