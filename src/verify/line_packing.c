#include "verify/line_packing.h"

#define VALUE_BITS 8U

void flitsim_line_save(const struct line_system *system, const struct line *line, uint64_t *words)
{
    words[0] = flitsim_pack_host(line, VALUE_BITS);
    for (unsigned i = 0; i < system->agent_count; i++)
        words[1 + i] = flitsim_pack_agent(line, i, VALUE_BITS);
}

void flitsim_line_load(const struct line_system *system, struct line *line, const uint64_t *words)
{
    flitsim_line_init(line, 0);
    flitsim_unpack_host(line, words[0], VALUE_BITS);
    for (unsigned i = 0; i < system->agent_count; i++)
        flitsim_unpack_agent(line, i, words[1 + i], VALUE_BITS);
}
