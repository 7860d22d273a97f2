/* Valgrind's lackey tool: "I  0401ab70,3" for an instruction, and " L", " S" or " M" likewise for
 * its accesses. The traced program's own output may share the pipe. */
#include <string.h>

#include "workload/trace/parser.h"

/* Valgrind prints a prefix of three bytes, and pads addresses to eight digits. */
#define PREFIX_BYTES 3
#define MIN_ADDRESS_DIGITS 8
#define MAX_ADDRESS_DIGITS 16

static const struct vocabulary vocabulary = {
    "an operation (I, L, S or M)",
    (const struct operation_word[]){ { "I", OPERATION_FETCH },
                                     { "L", OPERATION_READ },
                                     { "S", OPERATION_WRITE },
                                     { "M", OPERATION_MODIFY },
                                     { 0 } },
};

static const char *skip_digits(const char *at, unsigned base)
{
    while (flitsim_digit(*at) < base)
        at++;
    return at;
}

static const char *skip_digits_back(const char *start, const char *at, unsigned base)
{
    while (at > start && flitsim_digit(at[-1]) < base)
        at--;
    return at;
}

static inline bool take_prefix(const char *at, enum operation *operation)
{
    if (memcmp(at, "I  ", PREFIX_BYTES) == 0)
        *operation = OPERATION_FETCH;
    else if (memcmp(at, " L ", PREFIX_BYTES) == 0)
        *operation = OPERATION_READ;
    else if (memcmp(at, " S ", PREFIX_BYTES) == 0)
        *operation = OPERATION_WRITE;
    else if (memcmp(at, " M ", PREFIX_BYTES) == 0)
        *operation = OPERATION_MODIFY;
    else
        return false;
    return true;
}

static bool parse_record(struct parser *parser, struct line *line)
{
    enum operation operation = OPERATION_READ;
    uint64_t address = 0;
    uint32_t size = 0;

    if (!flitsim_scan_operation(line, &vocabulary, &operation) ||
        !flitsim_scan_hex_address(line, &address))
        return false;
    if (!flitsim_scan_skip(line, ","))
        return flitsim_scan_expect(line, "a comma and a size");
    if (!flitsim_scan_size(line, address, &size) || !flitsim_scan_end(line))
        return false;
    flitsim_parser_perform(parser, operation, address, size);
    return true;
}

/* Where the line's closing "ADDRESS,SIZE" begins, if that is as Valgrind prints it, or NULL. */
static const char *find_operands(const struct line *line)
{
    const char *size = skip_digits_back(line->start, line->end, 10);

    if (size == line->end || size == line->start || size[-1] != ',')
        return NULL;
    const char *address = skip_digits_back(line->start, size - 1, 16);
    return size - 1 - address >= MIN_ADDRESS_DIGITS ? address : NULL;
}

static const char *take_word(struct line *line)
{
    flitsim_scan_peek(line);
    const char *word = line->next;

    while (line->next < line->end && !flitsim_is_blank(*line->next))
        line->next++;
    return word;
}

/* Tells a damaged record from the program's output, such as "I think, therefore". */
static bool has_record_shape(struct line line)
{
    enum operation operation = OPERATION_READ;

    line.next = line.start;
    bool known = flitsim_scan_operation(&line, &vocabulary, &operation);
    line.next = line.start;
    const char *first = take_word(&line);
    bool lettered = known || line.next - first == 1;
    const char *second = take_word(&line);
    const char *second_end = line.next;
    const char *digits_end = skip_digits(second, 16);
    const char *comma = memchr(second, ',', (size_t)(second_end - second));

    if (lettered && digits_end - second >= MIN_ADDRESS_DIGITS)
        return true;
    if (!flitsim_scan_at_end(&line))
        return false;
    if (take_prefix(line.start, &operation) || find_operands(&line) == second)
        return true;
    if (comma != NULL)
        return lettered && (comma == digits_end || flitsim_digit(second_end[-1]) < 10);
    return known && digits_end == second_end && *line.end == '\0'; /* the input stops inside it */
}

bool flitsim_is_valgrind_message(const struct line *line)
{
    const char *at = line->start;

    while (flitsim_is_blank(*at))
        at++;
    char mark = at[0];
    if ((mark != '=' && mark != '-' && mark != '*') || at[1] != mark || flitsim_digit(at[2]) >= 10)
        return false;
    at += 2 + strspn(at + 2, "0123456789:. "); /* --time-stamp=yes puts a time before the pid */
    return at[0] == mark && at[1] == mark;
}

bool flitsim_parse_lackey(struct parser *parser, struct line *line)
{
    if (parse_record(parser, line) || flitsim_is_valgrind_message(line))
        return true;

    /* Output that lacks its newline, such as a prompt, has the next record stuck to it. */
    const char *operands = find_operands(line);
    enum operation operation = OPERATION_READ;

    if (operands != NULL && operands - line->start > PREFIX_BYTES &&
        take_prefix(operands - PREFIX_BYTES, &operation)) {
        if (take_prefix(line->start, &operation))
            return false; /* what lacks its newline is another record */
        line->next = operands - PREFIX_BYTES;
        return parse_record(parser, line);
    }
    return !has_record_shape(*line);
}

/* Gives the start of the next line, or NULL to leave this one to the line parser. */
static inline const char *skim_line(struct parser *parser, const char *at)
{
    enum operation operation = OPERATION_READ;
    uint64_t address = 0;

    if (!take_prefix(at, &operation))
        return NULL;
    const char *first = at + PREFIX_BYTES;
    for (at = first; flitsim_digit(*at) < 16; at++)
        address = address << 4 | flitsim_digit(*at);
    if (at == first || at - first > MAX_ADDRESS_DIGITS || *at++ != ',' || flitsim_digit(*at) >= 10)
        return NULL;

    uint32_t size = flitsim_digit(*at++);
    if (flitsim_digit(*at) < 10)
        size = size * 10 + flitsim_digit(*at++);
    if (*at != '\n' || flitsim_check_extent(address, size) != NULL)
        return NULL;
    flitsim_parser_perform(parser, operation, address, size);
    return at + 1;
}

void flitsim_skim_lackey(struct parser *parser, struct stream *stream,
                         const struct trace_record *full, uint64_t last_entry)
{
    struct parser local = *parser; /* no record can alias a copy, so it stays in registers */
    const char *at = (const char *)stream->next;

    for (; local.out < full && local.entry < last_entry; local.entry++) {
        const char *next = skim_line(&local, at);

        if (next == NULL)
            break;
        at = next;
    }
    stream->next = (const uint8_t *)at;
    *parser = local;
}
