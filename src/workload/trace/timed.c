/* The text formats that give each request a cycle: those of DRAMsim3 and DRAMSys. */
#include "workload/trace/parser.h"

/* DRAMsim3 takes any word that it does not know for a read, which hides typing errors. These are
 * the words of the traces that it inherits from DRAMSim2. */
static const struct vocabulary dramsim3_vocabulary = {
    "an operation (such as READ, WRITE, P_MEM_RD or P_MEM_WR)",
    (const struct operation_word[]){ { "P_MEM_RD", OPERATION_READ },
                                     { "P_LOCK_RD", OPERATION_READ },
                                     { "P_FETCH", OPERATION_READ },
                                     { "IFETCH", OPERATION_READ },
                                     { "P_MEM_WR", OPERATION_WRITE },
                                     { "P_LOCK_WR", OPERATION_WRITE },
                                     { "BOFF", OPERATION_WRITE },
                                     { 0 } },
};

/* A number of cycles after `origin`. */
static bool scan_time(struct parser *parser, struct line *line, uint64_t origin)
{
    uint64_t cycles = 0;

    if (!flitsim_scan_number(line, 10, "a decimal cycle", &cycles))
        return false;
    if (cycles > UINT64_MAX - origin)
        return flitsim_scan_reject(line, "gaps whose sum fits in 64 bits");
    const char *expected = flitsim_parser_set_cycle(parser, origin + cycles);
    return expected == NULL || flitsim_scan_reject(line, expected);
}

bool flitsim_parse_dramsim3(struct parser *parser, struct line *line)
{
    enum operation operation = OPERATION_READ;
    uint64_t address = 0;

    if (!flitsim_scan_hex_address(line, &address) ||
        !flitsim_scan_operation(line, &dramsim3_vocabulary, &operation) ||
        !scan_time(parser, line, 0) || !flitsim_scan_end(line))
        return false;
    flitsim_parser_perform(parser, operation, address, 0);
    return true;
}

static bool scan_optional_size(struct line *line, uint32_t *size)
{
    if (!flitsim_scan_skip(line, "("))
        return true;
    return flitsim_scan_size(line, 0, size) &&
           (flitsim_scan_skip(line, ")") || flitsim_scan_expect(line, "a closing parenthesis"));
}

static bool scan_address(struct line *line, uint32_t size, uint64_t *address)
{
    if (!flitsim_scan_hex_address(line, address))
        return false;
    const char *expected = size == 0 ? NULL : flitsim_check_extent(*address, size);
    return expected == NULL || flitsim_scan_reject(line, expected);
}

static void skip_optional_data(struct line *line)
{
    if (flitsim_scan_skip(line, "0x"))
        while (flitsim_digit(*line->next) < 16)
            line->next++;
}

static bool parse_dramsys(struct parser *parser, struct line *line, uint64_t origin)
{
    enum operation operation = OPERATION_READ;
    uint64_t address = 0;
    uint32_t size = 0;

    if (!scan_time(parser, line, origin))
        return false;
    if (!flitsim_scan_skip(line, ":"))
        return flitsim_scan_expect(line, "a colon");
    if (!scan_optional_size(line, &size) || !flitsim_scan_operation(line, NULL, &operation) ||
        !scan_address(line, size, &address))
        return false;
    skip_optional_data(line);
    if (!flitsim_scan_end(line))
        return false;
    flitsim_parser_perform(parser, operation, address, size);
    return true;
}

bool flitsim_parse_dramsys(struct parser *parser, struct line *line)
{
    return parse_dramsys(parser, line, 0);
}

bool flitsim_parse_dramsys_relative(struct parser *parser, struct line *line)
{
    return parse_dramsys(parser, line, parser->cycle);
}
