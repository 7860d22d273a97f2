/* The five text formats of Ramulator 1 and 2. */
#include "workload/trace/parser.h"

/* Far beyond any real gap, and far enough below 2^64 that sums of gaps are safe. */
#define MAX_GAP_INSTRUCTIONS UINT64_C(1000000000000)

static const struct vocabulary loadstore_vocabulary = {
    "an operation (LD or ST)",
    (const struct operation_word[]){ { "LD", OPERATION_READ }, { "ST", OPERATION_WRITE }, { 0 } },
};

typedef bool address_scanner(struct parser *parser, struct line *line, uint64_t *address);

static bool scan_decimal_address(struct parser *parser, struct line *line, uint64_t *address)
{
    (void)parser;
    return flitsim_scan_number(line, 10, "a decimal address", address);
}

/* Ramulator 1 takes a leading 0 for octal, where version 2 sees a decimal. */
static bool scan_c_literal(struct parser *parser, struct line *line, uint64_t *address)
{
    if (flitsim_scan_at_hex_prefix(line)) {
        parser->format_certain = true;
        return flitsim_scan_hex_address(line, address);
    }
    if (*line->next != '0')
        return flitsim_scan_number(line, 10, "an address", address);
    return flitsim_scan_number(line, 8, "an octal address after a leading 0", address);
}

static bool scan_undisputed_literal(struct parser *parser, struct line *line, uint64_t *address)
{
    if (!scan_c_literal(parser, line, address))
        return false;
    if (parser->format_certain || *line->field != '0' || *address < 8)
        return true;
    return flitsim_scan_reject(line, "no leading 0, which is octal in ramulator1-cpu but decimal "
                                     "in ramulator2-inst; set `format` to one of them");
}

/* The instructions before an access. The access is one more. */
static bool scan_gap(struct parser *parser, struct line *line)
{
    uint64_t gap = 0;

    if (!flitsim_scan_number(line, 10, "a decimal count of instructions", &gap))
        return false;
    parser->instructions = gap + 1;
    return gap <= MAX_GAP_INSTRUCTIONS || flitsim_scan_reject(line, "at most 10^12 instructions");
}

/* Ends a line that may name its operation, and is a read otherwise. */
static bool finish_access(struct parser *parser, struct line *line, uint64_t address)
{
    enum operation operation = OPERATION_READ;

    if (!flitsim_scan_at_end(line) &&
        !(flitsim_scan_operation(line, NULL, &operation) && flitsim_scan_end(line)))
        return false;
    flitsim_parser_perform(parser, operation, address, 0);
    return true;
}

static bool parse_miss(struct parser *parser, struct line *line, address_scanner *scan_address)
{
    enum operation operation = OPERATION_READ;
    uint64_t address = 0;

    if (!scan_gap(parser, line) || !scan_address(parser, line, &address))
        return false;
    flitsim_parser_give(parser, TRACE_READ, address, 0);
    if (flitsim_scan_at_end(line))
        return true;

    /* The first operation may come too late for detection to see. */
    if (flitsim_scan_operation(line, NULL, &operation))
        return flitsim_scan_reject(line, "a write-back address; for lines with an operation, set "
                                         "`format` to ramulator1-cpu-unfiltered");
    if (!scan_address(parser, line, &address) || !flitsim_scan_end(line))
        return false;
    flitsim_parser_give(parser, TRACE_WRITE, address, 0);
    return true;
}

bool flitsim_parse_ramulator1_dram(struct parser *parser, struct line *line)
{
    uint64_t address = 0;

    return flitsim_scan_hex_address(line, &address) && finish_access(parser, line, address);
}

bool flitsim_parse_ramulator1_cpu(struct parser *parser, struct line *line)
{
    return parse_miss(parser, line, scan_undisputed_literal);
}

bool flitsim_parse_ramulator1_unfiltered(struct parser *parser, struct line *line)
{
    uint64_t address = 0;

    return scan_gap(parser, line) && scan_c_literal(parser, line, &address) &&
           finish_access(parser, line, address);
}

bool flitsim_parse_ramulator2_inst(struct parser *parser, struct line *line)
{
    return parse_miss(parser, line, scan_decimal_address);
}

bool flitsim_parse_ramulator2_loadstore(struct parser *parser, struct line *line)
{
    enum operation operation = OPERATION_READ;
    uint64_t address = 0;

    if (!flitsim_scan_operation(line, &loadstore_vocabulary, &operation) ||
        !flitsim_scan_number(line, flitsim_scan_at_hex_prefix(line) ? 16 : 10,
                             "an address, in decimal or after 0x", &address) ||
        !flitsim_scan_end(line))
        return false;
    flitsim_parser_perform(parser, operation, address, 0);
    return true;
}
