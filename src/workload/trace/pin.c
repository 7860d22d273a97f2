/* Intel Pin's pinatrace tool: "IP: R ADDRESS", which its variants follow with "SIZE [VALUE]" or
 * with "; TID: THREAD". */
#include <string.h>

#include "workload/trace/parser.h"

/* How glibc prints a null pointer. */
#define NIL "(nil)"

/* Only the prefix tells an instruction pointer from a DRAMSys cycle. */
static bool skip_instruction_pointer(struct line *line)
{
    const char *expected = "an instruction pointer that starts with 0x";
    uint64_t pointer = 0;

    if (!flitsim_scan_at_hex_prefix(line))
        return flitsim_scan_skip(line, NIL) || flitsim_scan_expect(line, expected);
    return flitsim_scan_number(line, 16, expected, &pointer);
}

static bool scan_suffix(struct line *line, uint64_t address, uint32_t *size)
{
    uint64_t thread = 0;

    if (flitsim_scan_at_end(line))
        return true;
    if (flitsim_scan_skip(line, ";")) {
        if (!flitsim_scan_skip(line, "TID") || !flitsim_scan_skip(line, ":"))
            return flitsim_scan_expect(line, "\"TID:\"");
        return flitsim_scan_number(line, 10, "a decimal thread id", &thread);
    }
    if (!flitsim_scan_size(line, address, size))
        return false;
    /* A wide value is printed in pieces, each with its own prefix and padding. */
    line->next += strspn(line->next, "0123456789abcdefABCDEFxX \t");
    return true;
}

bool flitsim_parse_pin(struct parser *parser, struct line *line)
{
    enum operation operation = OPERATION_READ;
    uint64_t address = 0;
    uint32_t size = 0;

    if (!skip_instruction_pointer(line))
        return false;
    if (!flitsim_scan_skip(line, ":"))
        return flitsim_scan_expect(line, "a colon");
    if (!flitsim_scan_operation(line, NULL, &operation) ||
        !(flitsim_scan_skip(line, NIL) || flitsim_scan_hex_address(line, &address)) ||
        !scan_suffix(line, address, &size) || !flitsim_scan_end(line))
        return false;
    flitsim_parser_perform(parser, operation, address, size);
    return true;
}
