/* How a range of addresses is interleaved over devices. Both fabrics do it as an HDM decoder does
 * (CXL 2.0 section 8.2.5.12; the sets of 3, 6 and 12 ways came later). */
#ifndef FLITSIM_SIM_DECODER_H
#define FLITSIM_SIM_DECODER_H

#include "base/common.h"

#define MOST_DECODER_WAYS 16U
#define MOST_GRANULE_SHIFT 14U

/* The base of a range is a multiple of this. */
#define DECODER_ALIGNMENT_BYTES (256 * MIB)

struct decoder {
    uint64_t base;
    uint64_t size_bytes;
    unsigned granule_shift;
    unsigned ways;
};

static inline bool flitsim_decoder_claims(const struct decoder *decoder, uint64_t address)
{
    return address - decoder->base < decoder->size_bytes;
}

/* Whether it claims all that the other does, which is something. */
static inline bool flitsim_decoder_covers(const struct decoder *decoder,
                                          const struct decoder *other)
{
    return flitsim_decoder_claims(decoder, other->base) &&
           flitsim_decoder_claims(decoder, other->base + other->size_bytes - 1);
}

/* The position in the set of the device that holds a claimed address. */
static inline unsigned flitsim_decoder_way(const struct decoder *decoder, uint64_t address)
{
    if (decoder->ways == 1)
        return 0;

    uint64_t granule = (address - decoder->base) >> decoder->granule_shift;

    return (unsigned)(is_power_of_two(decoder->ways) ? granule & (decoder->ways - 1)
                                                     : granule % decoder->ways);
}

/* Where in that device it is. */
static inline uint64_t flitsim_decoder_offset(const struct decoder *decoder, uint64_t address)
{
    uint64_t offset = address - decoder->base;
    uint64_t in_granule = offset & ((UINT64_C(1) << decoder->granule_shift) - 1);

    if (decoder->ways == 1)
        return offset;

    uint64_t granule = offset >> decoder->granule_shift;

    granule = is_power_of_two(decoder->ways) ? granule >> __builtin_ctz(decoder->ways)
                                             : granule / decoder->ways;
    return granule << decoder->granule_shift | in_granule;
}

/* The way back, for the device at `way`. Past that device's share, the address is not claimed. */
static inline uint64_t flitsim_decoder_address(const struct decoder *decoder, unsigned way,
                                               uint64_t offset)
{
    uint64_t granule = (offset >> decoder->granule_shift) * decoder->ways + way;
    uint64_t in_granule = offset & ((UINT64_C(1) << decoder->granule_shift) - 1);

    return decoder->base + (granule << decoder->granule_shift) + in_granule;
}

#endif
