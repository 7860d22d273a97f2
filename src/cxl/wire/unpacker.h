/* Turns one direction's flits back into messages, and holds them to the packing rules
 * (CXL 2.0 section 4.2.5). It is safe on any bytes. */
#ifndef FLITSIM_CXL_WIRE_UNPACKER_H
#define FLITSIM_CXL_WIRE_UNPACKER_H

#include "base/arena.h"
#include "cxl/wire/slot.h"

/* Room for five data headers, one rolled over and four new; and for eight chunks, four that lack
 * their byte enables and a flit more. */
#define UNPACKER_RING 8U

/* What flits were found to hold, by their formats and Valid bits. Few of those patterns occur, so
 * most flits need no survey of their own. Any number of unpackers may share one. */
struct survey_memo;

/* NULL when memory has run out. */
struct survey_memo *flitsim_survey_memo_new(struct arena *arena);

/* Zeroed, with the first two members set, it is at the start of a stream. */
struct unpacker {
    enum direction direction;
    bool multi_header;        /* both ends allow multi-header slots */
    struct survey_memo *memo; /* or NULL */
    unsigned rollover;        /* chunks still owed */

    /* Private: two rings, of the data headers and the chunks of unfinished messages. */
    unsigned oldest_header;
    unsigned next_header;
    unsigned oldest_chunk;
    unsigned next_chunk;
    struct message headers[UNPACKER_RING];
    uint8_t chunks[UNPACKER_RING][CHUNK_BYTES];
};

/* The message is valid only during the call, which unpacks nothing itself. */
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

/* Has a new unpacker start in the middle of a stream, where fewer than FLIT_SLOTS chunks are owed.
 * It passes those on as one message on UNSEEN_CHANNEL. */
#define UNSEEN_CHANNEL CHANNEL_COUNT
void flitsim_unpacker_join(struct unpacker *unpacker, unsigned rollover);

/* Whether a protocol or all-data flit is legal after that rollover, which it then moves on. */
#define MOST_ROLLOVER 16U
bool flitsim_roll_over(enum direction direction, const uint8_t flit[FLIT_PAYLOAD_BYTES],
                       unsigned *rollover);

/* The rule that a protocol flit breaks whatever came before it; or NULL, as for a control flit. */
const char *flitsim_lone_flit_breaks(enum direction direction,
                                     const uint8_t flit[FLIT_PAYLOAD_BYTES]);

#endif
