/* A link analyser. It makes packets and messages of what is on the wires, and knows nothing else of
 * the two ends. Like a receiver, it skips what comes between an error and the RETRY.Ack. */
#ifndef FLITSIM_CHECK_ANALYSER_H
#define FLITSIM_CHECK_ANALYSER_H

#include "check/sighting.h"
#include "cxl/wire/crc16.h"
#include "cxl/wire/unpacker.h"
#include "sim/clock.h"

struct analyser_setup {
    const struct clock *clock;
    bool is_encrypted; /* then it finds control flits, but no messages */
    void (*found)(void *context, const struct sighting *seen);
    void *context;
};

struct analysed_stream {
    struct deframer deframer;
    struct unpacker unpacker;
    bool is_retrying;
    bool is_lost; /* a flit has broken the packing rules, and no later one can be read */
    unsigned frames;
};

struct analyser {
    struct link_tap tap;
    struct analyser_setup setup;
    crc16_fn *crc16;
    struct analysed_stream streams[DIRECTION_COUNT];
};

/* It then hears of the link by its `tap`. */
void flitsim_analyser_init(struct analyser *analyser, const struct analyser_setup *setup);

/* Where the rollover is not known, its three empty slots tell a control flit from data. */
bool flitsim_looks_like_control(const uint8_t bytes[FLIT_BYTES]);

#endif
