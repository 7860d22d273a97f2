/* Takes the fields of a text record. Each function passes over blanks first. One that fails notes
 * what it expected and leaves the line at the culprit, so a parser is a chain of `&&`. */
#ifndef FLITSIM_WORKLOAD_TRACE_SCAN_H
#define FLITSIM_WORKLOAD_TRACE_SCAN_H

#include "base/text.h"

/* The byte at `end` is CR, LF or NUL, and no earlier one is. NUL means an unfinished last line. */
struct line {
    const char *start;
    const char *next;
    const char *end;
    const char *field; /* where the last number or operation began */
    const char *expected;
};

enum operation {
    OPERATION_READ,
    OPERATION_WRITE,
    OPERATION_MODIFY, /* a read, then a write */
    OPERATION_FETCH,
};

struct operation_word {
    const char *word; /* in capitals; NULL ends a table */
    enum operation operation;
};

/* A format's own words. R, W, READ and WRITE belong to every format. */
struct vocabulary {
    const char *expected;
    const struct operation_word *words;
};

/* Each digit's value with DIGIT_MARK added; zero for any other byte. */
#define DIGIT_MARK 0x10U
extern const uint8_t flitsim_hex_digits[256];

/* 16 or more if `c` is no digit. */
static inline unsigned flitsim_digit(char c)
{
    return flitsim_hex_digits[(uint8_t)c] ^ DIGIT_MARK;
}

static inline bool flitsim_is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\v' || c == '\f';
}

/* Gives the first byte that is no blank. */
static inline char flitsim_scan_peek(struct line *line)
{
    while (flitsim_is_blank(*line->next))
        line->next++;
    return *line->next;
}

/* Whether nothing is left but a comment. */
static inline bool flitsim_scan_at_end(struct line *line)
{
    return flitsim_scan_peek(line) == '#' || line->next == line->end;
}

/* Gives false, for the next field or for the last one taken. */
bool flitsim_scan_expect(struct line *line, const char *expected);
bool flitsim_scan_reject(struct line *line, const char *expected);

/* Takes `text`, in any letter case, if it comes next. */
bool flitsim_scan_skip(struct line *line, const char *text);

/* Whether "0x" comes next. */
bool flitsim_scan_at_hex_prefix(struct line *line);

/* In base 16, "0x" may come first. */
bool flitsim_scan_number(struct line *line, unsigned base, const char *expected, uint64_t *value);
bool flitsim_scan_hex_address(struct line *line, uint64_t *address);

/* The decimal size of an access at `address`. */
bool flitsim_scan_size(struct line *line, uint64_t address, uint32_t *size);

/* A NULL vocabulary has only the common words. */
bool flitsim_scan_operation(struct line *line, const struct vocabulary *vocabulary,
                            enum operation *operation);
bool flitsim_scan_end(struct line *line);

/* Adds the line in quotes, shortened if it is long. */
void flitsim_scan_quote(const struct line *line, struct text *text);

/* Adds what a failed scan found and what it expected. */
void flitsim_scan_explain(const struct line *line, struct text *text);

#endif
