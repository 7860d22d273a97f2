/* Where an HDM decoder sends its range: a port's to the ports below it, and a device's to a part of
 * its memory (CXL 2.0 section 8.2.5.12). */
#ifndef FLITSIM_CXL_REGS_ROUTE_H
#define FLITSIM_CXL_REGS_ROUTE_H

#include "sim/decoder.h"

/* CXL 2.0 has codes for 10; later editions add those up to this. */
#define MOST_DECODERS 32U
#define MOST_TARGETS 8U

/* A Type 3 device has these, and a port at least as many: an operating system takes one for each
 * region that it makes. */
#define USUAL_DECODERS 4U

/* The size is 0 unless the decoder is committed. */
struct route {
    struct decoder decoder;
    uint8_t targets[MOST_TARGETS]; /* port numbers */
    uint64_t device_base;          /* in a device: its own address of the first line */
    bool is_of_type2;
};

/* By the address itself, and not by its offset. */
static inline unsigned flitsim_route_way(const struct decoder *decoder, uint64_t address)
{
    return (unsigned)(address >> decoder->granule_shift) & (decoder->ways - 1);
}

#endif
