#include "check/read/flit_line.h"

#include "base/units.h"
#include "check/notes.h"
#include "workload/trace/scan.h"

#define FLIT_DIGITS (2 * (size_t)FLIT_BYTES)
#define WIRE_DIGITS (2 * (size_t)FLIT_WIRE_BYTES)
#define LINE_DIGITS (2 * (size_t)LINE_BYTES) /* logs print these too, and mean data */
#define FEWEST_MEANT_DIGITS 100U
#define MOST_MEANT_DIGITS 144U
#define ESCAPE '\x1B'
#define MOST_WORDS 128U /* of a longer line the last count */

struct word {
    const char *text;
    size_t length;
};

struct words {
    size_t count;
    struct word list[MOST_WORDS];
};

/* Words */

static bool separates(char c)
{
    static const bool separators[UINT8_MAX + 1] = {
        [' '] = true, ['\t'] = true, [','] = true, [';'] = true, [':'] = true, ['='] = true,
        ['|'] = true, ['"'] = true,  ['['] = true, [']'] = true, ['('] = true, [')'] = true,
        ['<'] = true, ['>'] = true,  ['#'] = true, ['{'] = true, ['}'] = true, [ESCAPE] = true,
    };

    return separators[(uint8_t)c];
}

/* Within a line, #12 is a count or a delay. */
static bool begins_comment(const char *text, const struct words *before)
{
    if (text[0] == '#')
        return before->count == 0 || flitsim_digit(text[1]) >= 10;
    return text[0] == '/' && text[1] == '/';
}

/* The length of a terminal's code for a colour, or else 1. */
static size_t separator_length(const char *text)
{
    if (LIKELY(text[0] != ESCAPE) || text[1] != '[')
        return 1;

    size_t length = 2 + strspn(text + 2, "0123456789;");

    return length + (text[length] == 'm');
}

static void split(const char *text, const char *end, struct words *words)
{
    for (words->count = 0;;) {
        while (text < end && separates(*text) && !begins_comment(text, words))
            text += separator_length(text);
        if (text == end || begins_comment(text, words))
            return;
        if (words->count == MOST_WORDS)
            memmove(words->list, words->list + 1, --words->count * sizeof(*words->list));

        struct word *word = &words->list[words->count++];

        word->text = text++;
        while (text < end && !separates(*text) && *word->text != '@')
            text++;
        word->length = (size_t)(text - word->text);
        word->length -= word->length > 1 && text[-1] == '.'; /* the end of a sentence */
    }
}

static bool is_among(struct word word, const char *const *list)
{
    while (*list != NULL && !flitsim_word_is(word.text, word.length, *list))
        list++;
    return *list != NULL;
}

/* Hex */

/* Without 0x, or the size and base of a Verilog number. */
static struct word bare(struct word word)
{
    const char *quote = memchr(word.text, '\'', min_u64(word.length, sizeof("544")));
    size_t skipped = quote != NULL ? (size_t)(quote - word.text) + 2 : 2;
    char mark = (char)(skipped <= word.length ? word.text[skipped - 1] | ' ' : 0);

    if (quote != NULL ? mark != 'h' : mark != 'x' || word.text[0] != '0')
        return word;
    return (struct word){ word.text + skipped, word.length - skipped };
}

/* Adds a word's digits to the line, and leaves it as it was if the word is not hex. */
static bool add_digits(struct word word, struct flit_line *line, bool *is_unknown)
{
    size_t digits = line->digits;
    bool has_unknown = false;

    word = bare(word);
    for (const char *next = word.text; next < word.text + word.length; next++) {
        unsigned digit = flitsim_digit(*next);

        if (UNLIKELY(digit >= 16)) {
            if (*next == '_')
                continue;
            if ((*next | ' ') != 'x' && (*next | ' ') != 'z')
                return false;
            has_unknown = true;
        }
        if (digits < WIRE_DIGITS)
            line->bytes[digits / 2] =
                (uint8_t)((unsigned)line->bytes[digits / 2] << 4 | digit % 16);
        digits++;
    }
    line->digits = digits;
    *is_unknown |= has_unknown;
    return true;
}

static bool is_flit_long(size_t digits)
{
    return digits == FLIT_DIGITS || digits == WIRE_DIGITS;
}

/* The digits of the words from `first` on, up to one that is not hex. One word that is a whole flit
 * stands alone. Returns where they end. */
static size_t read_run(const struct words *words, size_t first, struct flit_line *line,
                       bool *is_unknown)
{
    size_t next = first;

    line->digits = 0;
    *is_unknown = false;
    while (next < words->count && add_digits(words->list[next], line, is_unknown))
        if (++next == first + 1 && is_flit_long(line->digits))
            break;
    return next;
}

/* Returns the word at which the first long run of hex begins, or the count. */
static size_t find_hex(const struct words *words, struct flit_line *line, bool *is_unknown)
{
    for (size_t i = 0; i < words->count; i++) {
        if (words->list[i].length < FLIT_DIGITS)
            continue;
        (void)read_run(words, i, line, is_unknown);
        if (is_flit_long(line->digits))
            return i;
    }
    for (size_t i = 0; i < words->count;) {
        size_t end = read_run(words, i, line, is_unknown);

        if (line->digits >= FEWEST_MEANT_DIGITS && line->digits <= MOST_MEANT_DIGITS &&
            line->digits != LINE_DIGITS)
            return i;
        i = max_u64(end, i + 1);
    }
    return words->count;
}

/* What stands before it */

static bool is_number(struct word word)
{
    return flitsim_digit(word.text[0]) < 10;
}

/* NEVER unless it has a unit, which may be the next word. */
static uint64_t time_at(const struct words *words, size_t index, size_t *end)
{
    static const char *const units[] = { "s", "ms", "us", "ns", "ps", NULL };
    const struct word *word = &words->list[index];
    bool is_apart = is_among(word[1], units);
    struct word last = word[is_apart];
    struct complaint why;
    union amount amount;
    char text[48];

    *end = index + 1 + is_apart;
    if ((last.text[last.length - 1] | ' ') != 's' || word->length >= sizeof(text) - 2)
        return NEVER;
    memcpy(text, word->text, word->length);
    memcpy(text + word->length, last.text, is_apart ? last.length : 0);
    text[word->length + (is_apart ? last.length : 0)] = '\0';
    return flitsim_quantity_parse(QUANTITY_TIME, text, &amount, &why) ? amount.whole : NEVER;
}

/* The link is the last word that is no number and no label, or a number after such a label. */
static void read_prefix(const struct words *words, size_t count, struct flit_line *line)
{
    static const char *const link_labels[] = { "link", "port", NULL };
    static const char *const labels[] = { "@",   "t",         "time", "cycle", "at", "fs",
                                          "dir", "direction", "flit", "-",     NULL };

    for (size_t i = 0, next = 1; i < count; i = next++) {
        struct word word = words->list[i];

        if (is_number(word) && (i == 0 || !is_among(words->list[i - 1], link_labels))) {
            uint64_t at_ps = time_at(words, i, &next);

            line->at_ps = line->at_ps != NEVER ? line->at_ps : at_ps;
        } else if (!is_among(word, labels)) {
            line->link = word.text;
            line->link_length = word.length;
        }
    }
}

enum line_verdict flitsim_flit_line_parse(const char *text, const char *end, struct flit_line *line)
{
    struct words words;
    bool is_unknown = false;

    *line = (struct flit_line){ .at_ps = NEVER, .link = "link", .link_length = strlen("link") };
    split(text, end, &words);

    size_t hex = find_hex(&words, line, &is_unknown);
    size_t after_way = hex;

    if (hex == words.count)
        return LINE_OF_OTHER_TEXT;
    while (after_way > 0 &&
           !flitsim_direction_named(words.list[after_way - 1].text,
                                    words.list[after_way - 1].length, &line->direction))
        after_way--;
    if (!is_flit_long(line->digits))
        return after_way > 0 ? LINE_WITH_WRONG_LENGTH : LINE_OF_OTHER_TEXT;
    if (after_way == 0)
        return LINE_WITH_NO_DIRECTION;
    read_prefix(&words, after_way - 1, line);
    return is_unknown ? LINE_WITH_UNKNOWN_BITS : LINE_OF_FLIT;
}
