/* A set of lines: a range of physical addresses, or one device's part of an interleaved range. */
#ifndef FLITSIM_SIM_LINE_SET_H
#define FLITSIM_SIM_LINE_SET_H

#include "sim/decoder.h"

struct line_set {
    uint64_t base; /* both are multiples of a line */
    uint64_t size_bytes;
    /* If this has several ways, only the lines that it gives to `way` belong. It may be zeroed. */
    struct decoder interleave;
    unsigned way;
};

#define ALL_LINES ((struct line_set){ .size_bytes = -(uint64_t)LINE_BYTES })

static inline bool flitsim_line_set_has(const struct line_set *lines, uint64_t address)
{
    return address - lines->base < lines->size_bytes &&
           (lines->interleave.ways <= 1 ||
            flitsim_decoder_way(&lines->interleave, address) == lines->way);
}

#endif
