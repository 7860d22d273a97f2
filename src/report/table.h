/* Tables and figures for a terminal. */
#ifndef FLITSIM_REPORT_TABLE_H
#define FLITSIM_REPORT_TABLE_H

#include "base/text.h"

#define MOST_COLUMNS 16U
#define LINE_COLUMNS 100U

/* Lays out rows whose cells are separated by tabs, and frees them. `alignment` has an 'l' or an
 * 'r' for each column; further columns are set right. Columns close up to fit 100. */
void flitsim_table(struct text *out, struct text *rows, const char *alignment);

/* Each adds a sentence as lines of at most 100 columns. Those after the first are indented. */
void flitsim_paragraph(struct text *out, const char *sentence);
PRINTF_LIKE(2, 3) void flitsim_say(struct text *out, const char *format, ...);

/* Items with commas between them. Zeroed but for `most`, it is empty. */
struct listing {
    size_t most; /* further items are only counted */
    size_t count;
    struct text text;
};

PRINTF_LIKE(2, 3) void flitsim_list(struct listing *listing, const char *format, ...);

/* Adds "Heading: a, b, and 5 more." unless it is empty, and frees it. */
void flitsim_tell_list(struct text *out, const char *heading, struct listing *listing);

/* A short string by value, to pass straight to a formatting function. */
struct figure {
    char text[40];
};

/* "1,234,567.8". The value is not negative. */
struct figure flitsim_figure(double value, unsigned decimals);

/* About three significant digits: "0", "0.123", "12.3", "1,234". */
struct figure flitsim_short_figure(double value);

/* "1 link", "1,234 links" */
struct figure flitsim_counted(double count, const char *noun);

/* "12.3 us" */
struct figure flitsim_time_figure(double time_ns);

/* A name in at most `columns`, from 3 to 39. A longer one loses its middle: "very-l~ame12". */
struct figure flitsim_clipped(const char *name, size_t columns);

#endif
