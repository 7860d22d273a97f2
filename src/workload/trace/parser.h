/* What the parsers of all formats share: their state, and the way to give records. */
#ifndef FLITSIM_WORKLOAD_TRACE_PARSER_H
#define FLITSIM_WORKLOAD_TRACE_PARSER_H

#include "workload/trace/scan.h"
#include "workload/trace/stream.h"
#include "workload/trace/trace.h"

/* An entry is a line of a text format or a record of a binary one. The most records come from a
 * CloudSuite instruction, with four loads and four stores. */
#define MAX_RECORDS_PER_ENTRY 8U

struct parser {
    struct trace_record *out; /* has room for the records of one more entry */
    struct trace_counts counts;
    uint64_t instructions; /* that no record has carried yet */
    uint64_t entry;        /* the number of the last one taken, from 1 */
    uint64_t clock_hz;
    uint64_t cycle;
    uint64_t time_ps;
    bool format_certain; /* the user named it, or a line ruled out its look-alike */
    bool ended;
};

/* NULL if a record can hold the access. Otherwise, what was expected. */
static inline const char *flitsim_check_extent(uint64_t address, uint64_t size)
{
    _Static_assert(MAX_TRACE_ACCESS_BYTES == 1048576, "the message states the limit");
    if (size == 0 || size > MAX_TRACE_ACCESS_BYTES)
        return "a size of 1 to 1048576 bytes";
    return address + size < address ? "an access that ends below address 2^64" : NULL;
}

/* Sets the time of the records that follow. Like the above, gives NULL or what was expected. */
static inline const char *flitsim_parser_set_cycle(struct parser *parser, uint64_t cycle)
{
    __extension__ typedef unsigned __int128 wide;
    wide time_ps = (wide)cycle * SECOND / parser->clock_hz;

    _Static_assert(MAX_TIME_PS == SECOND * 3600 * 10, "the message states the limit");
    if (time_ps > MAX_TIME_PS)
        return "a time within the limit of 10 hours";
    parser->cycle = cycle;
    parser->time_ps = (uint64_t)time_ps;
    return NULL;
}

static inline void flitsim_parser_give(struct parser *parser, enum trace_op op, uint64_t address,
                                       uint32_t size)
{
    *parser->out++ =
        (struct trace_record){ address, parser->time_ps, parser->instructions, size, op };
    parser->instructions = 0;
    parser->counts.reads += op == TRACE_READ;
    parser->counts.writes += op == TRACE_WRITE;
}

static inline void flitsim_parser_perform(struct parser *parser, enum operation operation,
                                          uint64_t address, uint32_t size)
{
    if (operation == OPERATION_FETCH) {
        parser->counts.fetches++;
        parser->instructions++;
        return;
    }
    flitsim_parser_give(parser, operation == OPERATION_WRITE ? TRACE_WRITE : TRACE_READ, address,
                        size);
    if (operation == OPERATION_MODIFY)
        flitsim_parser_give(parser, TRACE_WRITE, address, size);
}

/* Parses a line of a text format. False leaves the reason in the line. */
typedef bool line_parser(struct parser *parser, struct line *line);

/* Takes the next record of a binary format, or sets `ended`. */
typedef enum flitsim_status record_parser(struct parser *parser, struct stream *stream,
                                          flitsim_error **err);

line_parser flitsim_parse_lackey;
line_parser flitsim_parse_pin;
line_parser flitsim_parse_dramsim3;
line_parser flitsim_parse_dramsys;
line_parser flitsim_parse_dramsys_relative;
line_parser flitsim_parse_ramulator1_dram;
line_parser flitsim_parse_ramulator1_cpu;
line_parser flitsim_parse_ramulator1_unfiltered;
line_parser flitsim_parse_ramulator2_inst;
line_parser flitsim_parse_ramulator2_loadstore;
record_parser flitsim_parse_champsim;
record_parser flitsim_parse_cloudsuite;
record_parser flitsim_parse_gem5;

/* Takes lines straight from the window while they are just as Valgrind prints them, `out` is
 * below `full` and `entry` below `last_entry`. It gives what the line parser would. */
void flitsim_skim_lackey(struct parser *parser, struct stream *stream,
                         const struct trace_record *full, uint64_t last_entry);

/* Whether the line is one of Valgrind's own, such as "==123== Command: ls". */
bool flitsim_is_valgrind_message(const struct line *line);

enum champsim_guess {
    CHAMPSIM_NEITHER,
    CHAMPSIM_STANDARD,
    CHAMPSIM_CLOUDSUITE,
    CHAMPSIM_EITHER,
};

/* Judges the first bytes of a trace, which are all of it if `whole`. */
enum champsim_guess flitsim_guess_champsim(const uint8_t *bytes, size_t length, bool whole);

bool flitsim_has_gem5_magic(const struct stream *stream);

#endif
