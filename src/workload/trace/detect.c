/* Format detection. Text is offered to every parser, and the one that accepts the most lines wins.
 * So the parsers are the only statement of each format, and a bad line misleads no one. */
#include "workload/trace/detect.h"

#include <string.h>

#include "base/suggest.h"
#include "workload/trace/lines.h"

/* A format must fit one line in this many. Lackey need not, as it shares its pipe. */
#define LINES_PER_VOTE 3U

/* Files that get handed over by mistake. */
static const struct {
    size_t offset;
    const char *magic;
    const char *what;
    const char *remedy;
} strangers[] = {
    { 0, "\177ELF", "an executable", "trace it with valgrind --tool=lackey --trace-mem=yes" },
    { 0, "BZh", "bzip2 data", "unpack it with bzip2 -dc and pipe it in" },
    { 0, "\x04\x22\x4D\x18", "LZ4 data", "unpack it with lz4 -dc and pipe it in" },
    { 0, "PK\3\4", "a zip archive", "extract the trace from it" },
    { 257, "ustar", "a tar archive", "extract the trace from it" },
};

static enum flitsim_status refuse_strangers(const struct stream *stream, flitsim_error **err)
{
    size_t held = flitsim_stream_held(stream);

    for (size_t i = 0; i < COUNT_OF(strangers); i++) {
        size_t length = strlen(strangers[i].magic);

        if (strangers[i].offset + length <= held &&
            memcmp(stream->next + strangers[i].offset, strangers[i].magic, length) == 0)
            return flitsim_stream_fail(err, stream, "found %s, expected a trace; %s",
                                       strangers[i].what, strangers[i].remedy);
    }
    if (flitsim_codec_of_archive(stream->next, held) != NULL)
        return flitsim_stream_fail(err, stream, "the trace is compressed twice; unpack it once");
    return FLITSIM_OK;
}

enum flitsim_status flitsim_detect_binary(struct stream *stream, const struct format **format,
                                          flitsim_error **err)
{
    TRY(flitsim_stream_want(stream, LOOK_AHEAD_BYTES, err));
    TRY(refuse_strangers(stream, err));
    size_t length = min_u64(flitsim_stream_held(stream), LOOK_AHEAD_BYTES);

    *format = NULL;
    if (flitsim_has_gem5_magic(stream)) {
        *format = &flitsim_trace_formats[FORMAT_GEM5];
        return FLITSIM_OK;
    }
    enum champsim_guess guess =
        flitsim_guess_champsim(stream->next, length, length < LOOK_AHEAD_BYTES);

    if (guess == CHAMPSIM_EITHER)
        return flitsim_stream_fail(err, stream,
                                   "cannot tell whether the ChampSim records have 64 or 96 bytes; "
                                   "set `format` to champsim or champsim-cloudsuite");
    if (guess != CHAMPSIM_NEITHER)
        *format = &flitsim_trace_formats[guess == CHAMPSIM_STANDARD ? FORMAT_CHAMPSIM
                                                                    : FORMAT_CLOUDSUITE];
    return FLITSIM_OK;
}

struct ballot {
    uint64_t lines;
    uint64_t bare_numbers; /* lines of only decimal digits */
    bool from_valgrind;
    uint64_t votes[FORMAT_COUNT];
};

/* Whether the line is a record of the format. The line keeps the reason why not. */
static bool accepts(const struct format *format, struct line *line)
{
    struct trace_record records[MAX_RECORDS_PER_ENTRY];
    /* No time is too late at this clock, and doubts are for the real parse to raise. */
    struct parser trial = { .out = records, .clock_hz = UINT64_MAX, .format_certain = true };

    return format->parse_line != NULL && format->parse_line(&trial, line) &&
           (trial.out != records || trial.counts.fetches != 0);
}

static void vote(struct ballot *ballot, struct line line)
{
    for (size_t id = 0; id < FORMAT_COUNT; id++) {
        struct line copy = line;

        ballot->votes[id] += accepts(&flitsim_trace_formats[id], &copy);
    }
    ballot->lines++;
    ballot->from_valgrind |= flitsim_is_valgrind_message(&line);
    line.next += strspn(line.next, "0123456789");
    ballot->bare_numbers += flitsim_scan_at_end(&line);
}

/* Reads a copy of the window, up to the look-ahead or to a line that is no text. */
static struct ballot hold_ballot(const struct stream *stream)
{
    struct ballot ballot = { 0 };
    struct stream ahead = *stream;
    struct line line;
    uint64_t number = 0;

    ahead.ended = true;
    while (flitsim_lines_next(&ahead, &number, &line, NULL) == FLITSIM_OK && line.start != NULL &&
           (size_t)(ahead.next - stream->next) < LOOK_AHEAD_BYTES)
        vote(&ballot, line);
    return ballot;
}

/* FORMAT_COUNT if there is none. */
static size_t winner_of(const struct ballot *ballot)
{
    size_t winner = 0;

    if (ballot->from_valgrind)
        return FORMAT_LACKEY;
    for (size_t id = 1; id < FORMAT_COUNT; id++)
        if (ballot->votes[id] > ballot->votes[winner])
            winner = id;
    if (winner == FORMAT_LACKEY ? ballot->votes[winner] == 0
                                : ballot->votes[winner] * LINES_PER_VOTE < ballot->lines)
        return FORMAT_COUNT;
    return winner;
}

static bool has_relative_name(const char *name)
{
    static const char *const endings[] = { ".rstl", ".rstl.gz", ".rstl.xz", ".rstl.zst" };
    size_t length = strlen(name);

    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (length >= strlen(endings[i]) &&
            flitsim_same_word(name + length - strlen(endings[i]), endings[i]))
            return true;
    return false;
}

/* Explains the first line by the format that gets furthest into it, if any gets in at all. */
static enum flitsim_status refuse_text(const struct stream *stream, uint64_t number,
                                       struct line first, flitsim_error **err)
{
    const struct format *nearest = NULL;
    struct line furthest = first;
    struct text text = { 0 };

    for (size_t id = 0; id < FORMAT_COUNT; id++) {
        struct line line = first;

        if (!accepts(&flitsim_trace_formats[id], &line) && line.expected != NULL &&
            line.next > furthest.next) {
            nearest = &flitsim_trace_formats[id];
            furthest = line;
        }
    }
    if (nearest != NULL) {
        flitsim_text_printf(&text, "unknown trace format; the nearest is %s (%s), but ",
                            nearest->traits.format, nearest->shape);
        flitsim_scan_explain(&furthest, &text);
    } else {
        flitsim_text_printf(&text, "unknown trace format: found ");
        flitsim_scan_quote(&first, &text);
        flitsim_text_printf(&text, ", expected a trace in one of the formats ");
        flitsim_list_trace_formats(&text);
    }
    flitsim_text_printf(&text, "; `format` overrides detection");
    return flitsim_trace_fail_with(&text, (struct location){ stream->name, number, 0 }, err);
}

/* Whether the window starts with a control character that no text holds, within one line. */
static bool starts_as_binary(const struct stream *stream)
{
    for (const uint8_t *at = stream->next; at < stream->end && *at != '\n' && *at != '\r'; at++)
        if (*at < '\a')
            return true;
    return false;
}

static enum flitsim_status refuse_binary(const struct stream *stream, flitsim_error **err)
{
    return flitsim_stream_fail_at(
        err, stream, 1,
        "unknown trace format: found NUL or other control bytes, expected "
        "text, a ChampSim trace or a gem5 packet trace; `format` "
        "overrides detection");
}

enum flitsim_status flitsim_detect_text(struct stream *stream, uint64_t *number,
                                        const struct format **format, flitsim_error **err)
{
    struct line first;

    TRY(flitsim_stream_want(stream, LOOK_AHEAD_BYTES, err));
    if (starts_as_binary(stream))
        return refuse_binary(stream, err);
    TRY(flitsim_lines_next(stream, number, &first, err));
    if (first.start == NULL)
        return flitsim_stream_fail(err, stream,
                                   "the trace is empty but for blank lines and comments");

    /* Puts the line back, and finds it again where the look-ahead leaves it. */
    size_t length = (size_t)(first.end - first.start);
    stream->next = (const uint8_t *)first.start;
    --*number;
    TRY(flitsim_stream_want(stream, LOOK_AHEAD_BYTES, err));
    first.start = first.next = (const char *)stream->next;
    first.end = first.start + length;
    flitsim_scan_peek(&first);

    struct ballot ballot = hold_ballot(stream);
    size_t winner = winner_of(&ballot);

    if (winner == FORMAT_COUNT)
        return refuse_text(stream, *number + 1, first, err);
    if (ballot.bare_numbers == ballot.lines)
        return flitsim_stream_fail_at(err, stream, *number + 1,
                                      "cannot tell whether these bare numbers are decimal or "
                                      "hexadecimal; set `format` to ramulator1-dram if they are "
                                      "hexadecimal, or else put LD before each");
    if (winner == FORMAT_DRAMSYS && has_relative_name(stream->name))
        winner = FORMAT_DRAMSYS_RELATIVE;
    *format = &flitsim_trace_formats[winner];
    return FLITSIM_OK;
}
