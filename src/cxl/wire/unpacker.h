/* Turns one direction's flits back into messages, and holds them to the packing rules
 * (CXL 2.0 section 4.2.5). It is safe on any bytes. */
#ifndef FLITSIM_CXL_WIRE_UNPACKER_H
#define FLITSIM_CXL_WIRE_UNPACKER_H

#include "cxl/wire/slot.h"

/* One message that rolls over and the four of a multi-header slot, up to a power of two. */
#define UNPACKER_WAITING 8U

/* Zeroed, with the first two members set, it is at the start of a stream. */
struct unpacker {
    enum direction direction;
    bool multi_header; /* both ends allow multi-header slots */
    unsigned rollover; /* chunks still owed */

    /* Private: a ring of the data headers whose chunks are owed. */
    unsigned oldest;
    unsigned next;
    unsigned chunks_taken; /* by the oldest */
    struct message waiting[UNPACKER_WAITING];
};

/* The message is valid only during the call. */
typedef void unpacked_fn(void *context, const struct message *message);

/* An all-data flit has no header. Only the rollover tells that one is next. */
static inline bool flitsim_unpacker_expects_all_data(const struct unpacker *unpacker)
{
    return unpacker->rollover >= FLIT_SLOTS;
}

/* Takes a protocol or all-data flit, and passes on the messages that it completes: first those
 * without data, from the lowest bit up, then those whose last chunk it holds.
 *
 * Returns NULL, or the rule that the flit breaks, as a phrase such as "two data headers outside a
 * multi-header slot". Such a flit passes on nothing, and ends the stream. */
const char *flitsim_unpack(struct unpacker *unpacker, const uint8_t flit[FLIT_PAYLOAD_BYTES],
                           unpacked_fn *unpacked, void *context);

/* The rule that a protocol flit breaks whatever came before it; or NULL, as for a control flit. */
const char *flitsim_lone_flit_breaks(enum direction direction,
                                     const uint8_t flit[FLIT_PAYLOAD_BYTES]);

#endif
