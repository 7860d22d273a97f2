/* What stays the same over the life of one direction of a link.
 *
 * The code that runs for every flit takes it as an argument. That code is compiled once for each
 * common shape, with the shape as a constant, so a link pays only for the channels that it has. */
#ifndef FLITSIM_CXL_LINK_SHAPE_H
#define FLITSIM_CXL_LINK_SHAPE_H

#include "cxl/wire/message.h"

/* Sets of channels. */
#define CXL_MEM (1U << M2S_REQ | 1U << M2S_RWD | 1U << S2M_NDR | 1U << S2M_DRS)
#define CXL_CACHE ((1U << CHANNEL_COUNT) - 1 - CXL_MEM)

struct shape {
    enum direction direction;
    unsigned channels; /* of both directions */
    bool bytes;        /* flits are encoded, sealed, checked and parsed */
};

static inline struct shape flitsim_reversed(struct shape shape)
{
    return (struct shape){ flitsim_opposite(shape.direction), shape.channels, shape.bytes };
}

static inline bool flitsim_shape_has(struct shape shape, unsigned channel)
{
    return shape.channels >> channel & 1;
}

/* Goes through the channels that the shape has in its direction. */
/* clang-format off */
#define FOR_EACH_CHANNEL(channel, shape)                                                  \
    _Pragma("GCC unroll 5")                                                               \
    for (unsigned index_ = 0, (channel) = flitsim_first_channel((shape).direction);       \
         index_ < CHANNELS_PER_DIRECTION; index_++, (channel)++)                          \
        if (flitsim_shape_has(shape, channel))
/* clang-format on */

/* A tally holds a small count for each channel of one direction, a byte each. */
#define TALLY_LSB(channel) (8 * ((unsigned)(channel) % CHANNELS_PER_DIRECTION))
#define TALLY_ONE(channel) (UINT64_C(1) << TALLY_LSB(channel))
#define TALLY_OF(tally, channel) ((uint32_t)((tally) >> TALLY_LSB(channel) & UINT8_MAX))

#endif
