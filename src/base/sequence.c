/* Lays out and draws sequence diagrams. */
#include "base/sequence.h"

#include <string.h>

#define NO_LEAD 0
#define LEAST_GAP 12U  /* from one column to the next */
#define ARROW_CHARS 6U /* of that gap, beside a label: "--", "-->" and the far "|" */

/* An arrow, or a note if `from` is `to`. */
struct line {
    size_t lead;
    size_t label;
    size_t from;
    size_t to;
};

struct layout {
    size_t margin; /* the longest lead */
    size_t width;
    bool used[MOST_PARTICIPANTS];
    size_t x[MOST_PARTICIPANTS];
};

PRINTF_LIKE(2, 0) static size_t keep(struct sequence *sequence, const char *format, va_list args)
{
    size_t offset = sequence->strings.length;

    flitsim_text_vprintf(&sequence->strings, format, args);
    flitsim_text_append(&sequence->strings, "", 1);
    return offset;
}

size_t flitsim_sequence_column(struct sequence *sequence, const char *name)
{
    assert(sequence->column_count < MOST_PARTICIPANTS);
    sequence->names[sequence->column_count] = sequence->strings.length;
    flitsim_text_append(&sequence->strings, name, strlen(name) + 1);
    return sequence->column_count++;
}

void flitsim_sequence_lead(struct sequence *sequence, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    sequence->lead = keep(sequence, format, args) + 1;
    va_end(args);
}

static void add_line(struct sequence *sequence, size_t from, size_t to, size_t label)
{
    struct line line = { .lead = sequence->lead, .label = label, .from = from, .to = to };

    assert(from < sequence->column_count && to < sequence->column_count);
    flitsim_text_append(&sequence->lines, (const char *)&line, sizeof(line));
    sequence->lead = NO_LEAD;
}

void flitsim_sequence_arrow(struct sequence *sequence, size_t from, size_t to, const char *format,
                            ...)
{
    va_list args;

    va_start(args, format);
    add_line(sequence, from, to, keep(sequence, format, args));
    va_end(args);
}

void flitsim_sequence_note(struct sequence *sequence, size_t column, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    add_line(sequence, column, column, keep(sequence, format, args));
    va_end(args);
}

static size_t line_count(const struct sequence *sequence)
{
    return sequence->lines.length / sizeof(struct line);
}

static struct line line_at(const struct sequence *sequence, size_t index)
{
    struct line line;

    memcpy(&line, sequence->lines.bytes + index * sizeof(line), sizeof(line));
    return line;
}

static const char *string_at(const struct sequence *sequence, size_t offset)
{
    return sequence->strings.bytes + offset;
}

/* How far a column's name and notes reach to either side of it. */
static size_t reach_of(const struct sequence *sequence, size_t column)
{
    size_t widest = strlen(string_at(sequence, sequence->names[column]));

    for (size_t i = 0; i < line_count(sequence); i++) {
        struct line line = line_at(sequence, i);

        if (line.from == column && line.to == column)
            widest = max_u64(widest, strlen(string_at(sequence, line.label)) + strlen("[]"));
    }
    return widest / 2;
}

/* The leftmost place for a column at which the arrows to its left have room for their labels. */
static size_t room_for_arrows(const struct sequence *sequence, const struct layout *layout,
                              size_t column)
{
    size_t x = 0;

    for (size_t i = 0; i < line_count(sequence); i++) {
        struct line line = line_at(sequence, i);
        size_t left = min_u64(line.from, line.to);

        if (left < column && max_u64(line.from, line.to) == column)
            x = max_u64(x, layout->x[left] + strlen(string_at(sequence, line.label)) + ARROW_CHARS);
    }
    return x;
}

static void place_columns(const struct sequence *sequence, struct layout *layout)
{
    size_t indent = layout->margin == 0 ? 0 : layout->margin + 1;
    size_t last = MOST_PARTICIPANTS;
    size_t last_reach = 0;
    size_t last_name = 0;

    for (size_t column = 0; column < sequence->column_count; column++) {
        if (!layout->used[column])
            continue;
        size_t reach = reach_of(sequence, column);
        size_t name = strlen(string_at(sequence, sequence->names[column]));
        size_t x = max_u64(indent + reach, room_for_arrows(sequence, layout, column));

        if (last != MOST_PARTICIPANTS) {
            size_t clear = max_u64(max_u64(reach, last_reach), last_name / 2 + name / 2) + 2;

            x = max_u64(x, layout->x[last] + max_u64(clear, LEAST_GAP));
        }
        layout->x[column] = x;
        layout->width = x + reach + 1;
        last = column;
        last_reach = reach;
        last_name = name;
    }
}

static void lay_out(const struct sequence *sequence, struct layout *layout)
{
    for (size_t i = 0; i < line_count(sequence); i++) {
        struct line line = line_at(sequence, i);

        layout->used[line.from] = true;
        layout->used[line.to] = true;
        if (line.lead != NO_LEAD)
            layout->margin = max_u64(layout->margin, strlen(string_at(sequence, line.lead - 1)));
    }
    place_columns(sequence, layout);
}

/* Appends a row of spaces to draw on. NULL when memory has run out. */
static char *begin_row(const struct layout *layout, struct text *out)
{
    flitsim_text_printf(out, "%*s", (int)layout->width, "");
    return out->failed ? NULL : out->bytes + out->length - layout->width;
}

static void end_row(const struct layout *layout, struct text *out)
{
    size_t start = out->length - layout->width;
    size_t end = out->length;

    while (end > start && out->bytes[end - 1] == ' ')
        end--;
    flitsim_text_cut(out, end);
    flitsim_text_append(out, "\n", 1);
}

/* Returns the place after the string. */
static char *put(char *place, const char *string)
{
    while (*string != '\0')
        *place++ = *string++;
    return place;
}

/* A label sits at the arrow's tail. */
static void draw_arrow(char *row, size_t from_x, size_t to_x, const char *label)
{
    size_t left = min_u64(from_x, to_x);

    memset(row + left + 1, '-', max_u64(from_x, to_x) - left - 1);
    if (from_x < to_x) {
        put(row + from_x + 3, label);
        row[to_x - 1] = '>';
    } else {
        put(row + from_x - 2 - strlen(label), label);
        row[to_x + 1] = '<';
    }
}

static void draw_line(const struct sequence *sequence, const struct layout *layout,
                      struct line line, char *row)
{
    const char *label = string_at(sequence, line.label);

    if (line.lead != NO_LEAD) {
        const char *lead = string_at(sequence, line.lead - 1);

        put(row + layout->margin - strlen(lead), lead);
    }
    for (size_t column = 0; column < sequence->column_count; column++)
        if (layout->used[column])
            row[layout->x[column]] = '|';
    if (line.from == line.to)
        put(put(put(row + layout->x[line.from] - strlen(label) / 2 - 1, "["), label), "]");
    else
        draw_arrow(row, layout->x[line.from], layout->x[line.to], label);
}

static void draw_names(const struct sequence *sequence, const struct layout *layout, char *row)
{
    for (size_t column = 0; column < sequence->column_count; column++) {
        const char *name = string_at(sequence, sequence->names[column]);

        if (layout->used[column])
            put(row + layout->x[column] - strlen(name) / 2, name);
    }
}

void flitsim_sequence_write(const struct sequence *sequence, struct text *out)
{
    struct layout layout = { 0 };

    out->failed |= sequence->strings.failed || sequence->lines.failed;
    if (out->failed || line_count(sequence) == 0)
        return;
    lay_out(sequence, &layout);
    for (size_t i = 0; i <= line_count(sequence); i++) {
        char *row = begin_row(&layout, out);

        if (row == NULL)
            return;
        if (i == 0)
            draw_names(sequence, &layout, row);
        else
            draw_line(sequence, &layout, line_at(sequence, i - 1), row);
        end_row(&layout, out);
    }
}

void flitsim_sequence_free(struct sequence *sequence)
{
    flitsim_text_free(&sequence->strings);
    flitsim_text_free(&sequence->lines);
    *sequence = (struct sequence){ 0 };
}
