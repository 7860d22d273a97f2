#include "report/table.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define GAP 2U
#define INDENT 2U

static size_t cell_length(const char *cell)
{
    return strcspn(cell, "\t\n");
}

static void trim_end(struct text *out)
{
    size_t length = out->length;

    while (length > 0 && out->bytes[length - 1] == ' ')
        length--;
    flitsim_text_cut(out, length);
}

static int gap_between(const size_t widths[MOST_COLUMNS])
{
    size_t total = 0;

    for (size_t i = 0; i < MOST_COLUMNS; i++)
        total += widths[i] > 0 ? widths[i] + GAP : 0;
    return total <= LINE_COLUMNS + GAP ? GAP : 1;
}

void flitsim_table(struct text *out, struct text *rows, const char *alignment)
{
    size_t widths[MOST_COLUMNS] = { 0 };
    size_t column = 0;

    for (const char *cell = flitsim_text_string(rows); *cell != '\0';) {
        size_t length = cell_length(cell);
        assert(column < MOST_COLUMNS);
        widths[column] = max_u64(widths[column], length);
        column = cell[length] == '\t' ? column + 1 : 0;
        cell += length + (cell[length] != '\0');
    }
    column = 0;
    for (const char *cell = flitsim_text_string(rows); *cell != '\0';) {
        size_t length = cell_length(cell);
        bool left = column < strlen(alignment) && alignment[column] == 'l';

        flitsim_text_printf(out, "%*.*s%*s", (left ? -1 : 1) * (int)widths[column], (int)length,
                            cell, gap_between(widths), "");
        column = cell[length] == '\t' ? column + 1 : 0;
        cell += length + (cell[length] != '\0');
        if (column == 0) {
            trim_end(out);
            flitsim_text_printf(out, "\n");
        }
    }
    out->failed |= rows->failed;
    flitsim_text_free(rows);
}

void flitsim_paragraph(struct text *out, const char *sentence)
{
    for (unsigned indent = 0; *sentence != '\0'; indent = INDENT) {
        size_t length = strlen(sentence);

        if (length > LINE_COLUMNS - indent) {
            length = LINE_COLUMNS - indent;
            while (length > 0 && sentence[length] != ' ')
                length--;
            length = length > 0 ? length : strcspn(sentence, " ");
        }
        flitsim_text_printf(out, "%*s%.*s\n", (int)indent, "", (int)length, sentence);
        sentence += length + (sentence[length] == ' ');
    }
}

void flitsim_say(struct text *out, const char *format, ...)
{
    struct text sentence = { 0 };
    va_list args;

    va_start(args, format);
    flitsim_text_vprintf(&sentence, format, args);
    va_end(args);
    flitsim_paragraph(out, flitsim_text_string(&sentence));
    out->failed |= sentence.failed;
    flitsim_text_free(&sentence);
}

void flitsim_list(struct listing *listing, const char *format, ...)
{
    va_list args;

    if (listing->count++ >= listing->most)
        return;
    flitsim_text_printf(&listing->text, "%s", listing->count > 1 ? ", " : "");
    va_start(args, format);
    flitsim_text_vprintf(&listing->text, format, args);
    va_end(args);
}

void flitsim_tell_list(struct text *out, const char *heading, struct listing *listing)
{
    if (listing->count > listing->most)
        flitsim_text_printf(&listing->text, ", and %s more",
                            flitsim_figure((double)(listing->count - listing->most), 0).text);
    if (listing->count > 0)
        flitsim_say(out, "%s: %s.", heading, flitsim_text_string(&listing->text));
    out->failed |= listing->text.failed;
    flitsim_text_free(&listing->text);
}

struct figure flitsim_figure(double value, unsigned decimals)
{
    struct figure figure = { 0 };
    char digits[24];
    size_t length = 0;

    assert(value >= 0 && decimals <= 3);
    for (unsigned i = 0; i < decimals; i++)
        value *= 10;
    uint64_t scaled = value < 0x1p63 ? (uint64_t)(value + 0.5) : UINT64_MAX;
    int count = snprintf(digits, sizeof(digits), "%0*" PRIu64, (int)decimals + 1, scaled);

    for (int i = 0; i < count; i++) {
        int before_point = count - (int)decimals - i;
        if (i > 0 && before_point >= 0 && before_point % 3 == 0)
            figure.text[length++] = before_point == 0 ? '.' : ',';
        figure.text[length++] = digits[i];
    }
    return figure;
}

struct figure flitsim_short_figure(double value)
{
    unsigned decimals = (unsigned)(value < 0.9995) + (value < 9.995) + (value < 99.95);

    return flitsim_figure(value, value > 0 ? decimals : 0);
}

struct figure flitsim_counted(double count, const char *noun)
{
    struct figure figure;

    (void)snprintf(figure.text, sizeof(figure.text), "%.26s %.11s%s", flitsim_figure(count, 0).text,
                   noun, count == 1 ? "" : "s");
    return figure;
}

struct figure flitsim_time_figure(double time_ns)
{
    static const char *const units[] = { "ns", "us", "ms", "s" };
    struct figure figure;
    size_t unit = 0;

    for (; time_ns >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
        time_ns /= 1000;
    (void)snprintf(figure.text, sizeof(figure.text), "%.30s %s", flitsim_short_figure(time_ns).text,
                   units[unit]);
    return figure;
}

struct figure flitsim_clipped(const char *name, size_t columns)
{
    struct figure figure = { 0 };
    size_t length = strlen(name);
    size_t tail = (columns - 1) / 2;

    assert(columns >= 3 && columns < sizeof(figure.text));
    memcpy(figure.text, name, min_u64(length, columns));
    if (length > columns) {
        figure.text[columns - tail - 1] = '~';
        memcpy(figure.text + columns - tail, name + length - tail, tail);
    }
    return figure;
}
