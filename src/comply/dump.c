/* A title, which starts with a bus address, opens a function. Rows of 16 bytes follow. All other
 * lines, such as those of `-v`, say nothing. */
#include "comply/dump.h"

#include <inttypes.h>
#include <string.h>

#include "base/suggest.h"
#include "cxl/regs/layout.h"
#include "workload/trace/lines.h"

#define ROW_BYTES 16U
#define MOST_ADDRESS_BYTES 255U
#define HEX_DIGITS "0123456789abcdefABCDEF"
#define TAKE_ANOTHER "take a full dump as root, with 'sudo lspci -xxxx'"

#define REFUSE(reader, line, ...) \
    flitsim_stream_fail_at((reader)->err, &(reader)->stream, line, __VA_ARGS__)

struct reader {
    struct stream stream;
    struct arena *arena;
    flitsim_error **err;
    uint64_t line;

    /* The latest. It opens a function when a row follows. */
    char title[MOST_ADDRESS_BYTES + 1];
    uint64_t title_line;

    struct dump all;
};

/* Lines */

static bool ends_word(char next)
{
    return flitsim_is_blank(next) || next == '\r' || next == '\n' || next == '\0';
}

/* Passes over what has the form of `pattern`, in which x is a hex digit. */
static bool skip_form(const char **text, const char *pattern)
{
    const char *at = *text;

    for (; *pattern != '\0'; pattern++, at++)
        if (*pattern == 'x' ? flitsim_digit(*at) >= 16 : *at != *pattern)
            return false;
    *text = at;
    return true;
}

/* The length of "[domain:]bus:device.function", or of a path of `lspci -P`; or 0. */
static size_t measure_address(const char *text)
{
    size_t domain_digits = strspn(text, HEX_DIGITS);
    const char *at = text;

    if (domain_digits >= 4 && text[domain_digits] == ':')
        at += domain_digits + 1;
    if (!skip_form(&at, "xx:xx.x"))
        return 0;
    while (skip_form(&at, "/xx:xx.x") || skip_form(&at, "/xx.x"))
        continue;
    return ends_word(*at) && at - text <= MOST_ADDRESS_BYTES ? (size_t)(at - text) : 0;
}

/* Returns how many bytes were well formed, and leaves the line after those. */
static size_t scan_row(struct line *line, uint8_t row[ROW_BYTES])
{
    size_t count = 0;

    for (; count < ROW_BYTES; count++) {
        (void)flitsim_scan_peek(line);

        const char *digits = line->next;

        if (strspn(digits, HEX_DIGITS) != 2 || !ends_word(digits[2]))
            break;
        row[count] = (uint8_t)(flitsim_digit(digits[0]) << 4 | flitsim_digit(digits[1]));
        line->next += 2;
    }
    return count;
}

static enum flitsim_status open_function(struct reader *reader)
{
    struct dump *all = &reader->all;

    if (all->count == MOST_DUMPED_FUNCTIONS)
        return REFUSE(reader, reader->title_line,
                      "the dump has more than the limit of %u functions; take one of fewer, with "
                      "'sudo lspci -xxxx -s ADDRESS'",
                      MOST_DUMPED_FUNCTIONS);

    struct dumped_function function = {
        .address = flitsim_arena_printf(reader->arena, "%s", reader->title),
        .line = reader->title_line,
        .bytes = ARENA_ARRAY(reader->arena, uint8_t, CONFIG_SPACE_BYTES),
    };

    all->functions =
        flitsim_arena_grow(reader->arena, all->functions, all->count, sizeof(function));
    if (all->functions == NULL || function.address == NULL || function.bytes == NULL)
        return flitsim_fail_memory(reader->err);
    all->functions[all->count++] = function;
    reader->title_line = 0;
    return FLITSIM_OK;
}

static enum flitsim_status add_row(struct reader *reader, size_t offset,
                                   const uint8_t row[ROW_BYTES])
{
    if (reader->title_line != 0)
        TRY(open_function(reader));

    struct dumped_function *function =
        reader->all.count > 0 ? &reader->all.functions[reader->all.count - 1] : NULL;

    if (function == NULL || (offset == 0 && function->size_bytes > 0))
        return REFUSE(reader, reader->line,
                      "this row belongs to no function; keep the line before the bytes, which "
                      "starts with an address such as 3a:00.0");
    if (offset != function->size_bytes)
        return REFUSE(reader, reader->line,
                      "the row at offset %zx follows %zu bytes of %s, so rows are missing or "
                      "repeated; " TAKE_ANOTHER,
                      offset, function->size_bytes, function->address);
    memcpy(function->bytes + offset, row, ROW_BYTES);
    function->size_bytes += ROW_BYTES;
    return FLITSIM_OK;
}

/* The text of `-v` is indented, so there only a perfect row counts as one. */
static enum flitsim_status take_line(struct reader *reader, struct line line)
{
    bool is_indented = line.next != line.start;
    size_t address_length = measure_address(line.next);
    size_t offset = 0;
    uint8_t row[ROW_BYTES];
    const char *digit = line.next;

    if (address_length > 0) {
        memcpy(reader->title, line.next, address_length);
        reader->title[address_length] = '\0';
        reader->title_line = reader->line;
        return FLITSIM_OK;
    }
    if (!(skip_form(&line.next, "xx:") || skip_form(&line.next, "xxx:")) || !ends_word(*line.next))
        return FLITSIM_OK;
    for (; *digit != ':'; digit++)
        offset = offset << 4 | flitsim_digit(*digit);

    size_t count = scan_row(&line, row);

    if (count == ROW_BYTES && flitsim_scan_at_end(&line))
        return add_row(reader, offset, row);
    if (is_indented)
        return FLITSIM_OK;
    return flitsim_fail(
        reader->err, FLITSIM_ERR_TRACE,
        ((struct location){ reader->stream.name, reader->line,
                            (uint32_t)(line.next - line.start) + 1 }),
        "the row %s after %zu bytes, and should have 16 of two hex digits each; " TAKE_ANOTHER,
        line.next == line.end ? "ends"
        : count == ROW_BYTES  ? "goes on"
                              : "has something else",
        count);
}

static enum flitsim_status read_lines(struct reader *reader, const char *path)
{
    struct stream *stream = &reader->stream;
    struct line line;

    TRY(flitsim_stream_open(stream, reader->arena, path, "dump", NOWHERE, NULL, reader->err));
    TRY(flitsim_stream_want(stream, MAX_MAGIC_BYTES, reader->err));

    const struct codec *codec = flitsim_codec_of_text(stream->next, flitsim_stream_held(stream));

    if (codec != NULL)
        TRY(flitsim_stream_decode(stream, reader->arena, codec, reader->err));
    for (;;) {
        TRY(flitsim_lines_next(stream, &reader->line, &line, reader->err));
        if (line.start == NULL)
            return FLITSIM_OK;
        TRY(take_line(reader, line));
    }
}

/* Choosing */

static const char *without_domain_0(const char *address)
{
    return strncmp(address, "0000:", 5) == 0 ? address + 5 : address;
}

static bool same_address(const char *a, const char *b)
{
    return flitsim_same_word(without_domain_0(a), without_domain_0(b));
}

static enum flitsim_status refuse_short(struct reader *reader,
                                        const struct dumped_function *function)
{
    return REFUSE(reader, function->line,
                  "the dump of %s stops after %zu bytes, and CXL's registers lie between 256 and "
                  "4096; " TAKE_ANOTHER,
                  function->address, function->size_bytes);
}

/* A full dump has no more than these of a function that lacks the extended space. */
static bool has_usual_size(const struct dumped_function *function)
{
    size_t size_bytes = function->size_bytes;

    return size_bytes == 64 || size_bytes == 128 || size_bytes == FIRST_EXTENDED_OFFSET;
}

static enum flitsim_status keep(struct reader *reader, const struct dumped_function *function,
                                struct dump *out)
{
    for (size_t i = 0; i < out->count; i++)
        if (same_address(out->functions[i].address, function->address))
            return REFUSE(reader, function->line,
                          "%s is on line %" PRIu64 " too; give each dump a file of its own",
                          function->address, out->functions[i].line);
    out->functions[out->count++] = *function;
    return FLITSIM_OK;
}

static enum flitsim_status choose(struct reader *reader, const char *address, struct dump *out)
{
    const struct dumped_function *first = NULL;
    size_t whole_count = 0;

    for (size_t i = 0; i < reader->all.count; i++) {
        const struct dumped_function *function = &reader->all.functions[i];
        bool is_whole = function->size_bytes == CONFIG_SPACE_BYTES;

        if (address != NULL && !same_address(address, function->address))
            continue;
        first = first != NULL ? first : function;
        whole_count += is_whole;
        if (!is_whole && (!has_usual_size(function) || flitsim_is_cxl_function(function)))
            return refuse_short(reader, function);
        if (is_whole && flitsim_is_cxl_function(function))
            TRY(keep(reader, function, out));
    }
    if (out->count > 0)
        return FLITSIM_OK;
    if (first == NULL)
        return REFUSE(reader, 0,
                      "the dump has no function '%s'; give --device an address as the dump has "
                      "it, such as %s",
                      address, reader->all.functions[0].address);
    if (whole_count == 0)
        return refuse_short(reader, first);
    return REFUSE(reader, address != NULL ? first->line : 0,
                  "%s has a DVSEC of vendor 1E98h or the class code 0502h, so there is no CXL "
                  "function to test; 'sudo lspci -vvv' shows which have",
                  address != NULL ? "nothing at this address" : "nothing in the dump");
}

enum flitsim_status flitsim_dump_read(const char *path, const char *address, struct arena *arena,
                                      struct dump *out, flitsim_error **err)
{
    struct reader reader = { .arena = arena, .err = err };

    TRY(read_lines(&reader, path));
    if (reader.all.count == 0)
        return REFUSE(&reader, reader.title_line, "the dump has no rows of bytes; " TAKE_ANOTHER);
    *out = (struct dump){ ARENA_ARRAY(arena, struct dumped_function, reader.all.count), 0 };
    return out->functions != NULL ? choose(&reader, address, out) : flitsim_fail_memory(err);
}
