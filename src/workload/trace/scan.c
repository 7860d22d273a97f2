/* Numbers and operation words, without the C library's locale and at a fraction of its cost. */
#include "workload/trace/scan.h"

#include <string.h>

#include "workload/trace/parser.h"

#define MAX_QUOTED_BYTES 60

#define DIGIT(c, value) [c] = (DIGIT_MARK | (value))
const uint8_t flitsim_hex_digits[256] = {
    DIGIT('0', 0),  DIGIT('1', 1),  DIGIT('2', 2),  DIGIT('3', 3),  DIGIT('4', 4),  DIGIT('5', 5),
    DIGIT('6', 6),  DIGIT('7', 7),  DIGIT('8', 8),  DIGIT('9', 9),  DIGIT('a', 10), DIGIT('b', 11),
    DIGIT('c', 12), DIGIT('d', 13), DIGIT('e', 14), DIGIT('f', 15), DIGIT('A', 10), DIGIT('B', 11),
    DIGIT('C', 12), DIGIT('D', 13), DIGIT('E', 14), DIGIT('F', 15),
};

static const struct operation_word common_words[] = {
    { "R", OPERATION_READ },
    { "W", OPERATION_WRITE },
    { "READ", OPERATION_READ },
    { "WRITE", OPERATION_WRITE },
    { 0 },
};

/* Blanks, line ends and the punctuation of any format. */
static bool ends_field(char c)
{
    static const bool ends[256] = {
        ['\0'] = true, ['\t'] = true, ['\n'] = true, ['\v'] = true, ['\f'] = true, ['\r'] = true,
        [' '] = true,  ['#'] = true,  [')'] = true,  [','] = true,  [':'] = true,  [';'] = true,
    };

    return ends[(uint8_t)c];
}

static int capital(char c)
{
    return c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c;
}

/* The length of `text` if it stands at `at`, or 0. */
static size_t match(const char *at, const char *text)
{
    size_t length = 0;

    for (; text[length] != '\0'; length++)
        if (capital(at[length]) != capital(text[length]))
            return 0;
    return length;
}

bool flitsim_scan_expect(struct line *line, const char *expected)
{
    flitsim_scan_peek(line);
    line->expected = expected;
    return false;
}

bool flitsim_scan_reject(struct line *line, const char *expected)
{
    line->next = line->field;
    return flitsim_scan_expect(line, expected);
}

bool flitsim_scan_skip(struct line *line, const char *text)
{
    flitsim_scan_peek(line);
    size_t length = match(line->next, text);

    line->next += length;
    return length != 0;
}

bool flitsim_scan_at_hex_prefix(struct line *line)
{
    return flitsim_scan_peek(line) == '0' && capital(line->next[1]) == 'X';
}

bool flitsim_scan_number(struct line *line, unsigned base, const char *expected, uint64_t *value)
{
    bool prefixed = flitsim_scan_at_hex_prefix(line) && base == 16;
    const char *first = line->next + (prefixed ? 2 : 0);
    const char *at = first;
    uint64_t number = 0;

    line->field = line->next;
    for (; flitsim_digit(*at) < base; at++)
        if (__builtin_mul_overflow(number, base, &number) ||
            __builtin_add_overflow(number, flitsim_digit(*at), &number))
            return flitsim_scan_expect(line, "a number that fits in 64 bits");
    if (at == first || !ends_field(*at))
        return flitsim_scan_expect(line, expected);
    line->next = at;
    *value = number;
    return true;
}

bool flitsim_scan_hex_address(struct line *line, uint64_t *address)
{
    return flitsim_scan_number(line, 16, "a hexadecimal address", address);
}

bool flitsim_scan_size(struct line *line, uint64_t address, uint32_t *size)
{
    uint64_t bytes = 0;

    if (!flitsim_scan_number(line, 10, "a decimal size", &bytes))
        return false;
    const char *expected = flitsim_check_extent(address, bytes);
    *size = (uint32_t)bytes;
    return expected == NULL || flitsim_scan_reject(line, expected);
}

static bool take_word(struct line *line, const struct operation_word *words,
                      enum operation *operation)
{
    for (; words->word != NULL; words++) {
        size_t length = match(line->next, words->word);

        if (length != 0 && ends_field(line->next[length])) {
            line->field = line->next;
            line->next += length;
            *operation = words->operation;
            return true;
        }
    }
    return false;
}

bool flitsim_scan_operation(struct line *line, const struct vocabulary *vocabulary,
                            enum operation *operation)
{
    flitsim_scan_peek(line);
    return (vocabulary != NULL && take_word(line, vocabulary->words, operation)) ||
           take_word(line, common_words, operation) ||
           flitsim_scan_expect(line, vocabulary != NULL ? vocabulary->expected
                                                        : "an operation (R, W, READ or WRITE)");
}

bool flitsim_scan_end(struct line *line)
{
    return flitsim_scan_at_end(line) || flitsim_scan_expect(line, "the end of the line");
}

static void quote(const char *start, const char *end, struct text *text)
{
    flitsim_text_printf(text, "\"");
    for (const char *at = start; at < end && at - start < MAX_QUOTED_BYTES; at++)
        flitsim_text_append(text, flitsim_is_blank(*at) ? " " : at, 1);
    flitsim_text_printf(text, "%s\"", end - start > MAX_QUOTED_BYTES ? "..." : "");
}

void flitsim_scan_quote(const struct line *line, struct text *text)
{
    quote(line->start, line->end, text);
}

void flitsim_scan_explain(const struct line *line, struct text *text)
{
    flitsim_text_printf(text, "found ");
    if (line->next == line->end) {
        flitsim_text_printf(text, "nothing after ");
    } else {
        const char *end = line->next + 1;

        while (!ends_field(*end))
            end++;
        quote(line->next, end, text);
        flitsim_text_printf(text, " in ");
    }
    flitsim_scan_quote(line, text);
    flitsim_text_printf(text, ", expected %s", line->expected);
}
