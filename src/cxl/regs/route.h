/* How a port's HDM decoder picks among the ports below it (CXL 2.0 section 8.2.5.12). */
#ifndef FLITSIM_CXL_REGS_ROUTE_H
#define FLITSIM_CXL_REGS_ROUTE_H

#include "sim/decoder.h"

/* CXL 2.0 has codes for 10; later editions add those up to this. */
#define MOST_DECODERS 32U
#define MOST_TARGETS 8U

/* The size is 0 unless the decoder is committed. */
struct route {
    struct decoder decoder;
    uint8_t targets[MOST_TARGETS]; /* port numbers */
    bool is_of_type2;
};

/* By the address itself, and not by its offset. */
static inline unsigned flitsim_route_way(const struct decoder *decoder, uint64_t address)
{
    return (unsigned)(address >> decoder->granule_shift) & (decoder->ways - 1);
}

#endif
