/* Finds how much data rolls over in a stream that is joined in its middle. An all-data flit has no
 * mark, so every rollover is tried at once, and those that break the packing rules drop out. */
#ifndef FLITSIM_CHECK_CACHEMEM_HUNT_H
#define FLITSIM_CHECK_CACHEMEM_HUNT_H

#include "cxl/wire/unpacker.h"

/* Where the rollover is not known. Data that is mostly zeros passes only if it is such a flit in
 * all its fixed bits. */
bool flitsim_passes_for_control(const uint8_t flit[FLIT_BYTES]);

/* Zeroed, it is at its start. */
struct hunt {
    uint32_t ruled_out; /* a bit for each rollover */
    unsigned flits;     /* protocol flits since it last began again */
    unsigned tidy_flits;
    unsigned failures;
};

enum hunt_outcome {
    HUNT_GOES_ON,
    HUNT_FOUND,
    HUNT_GUESSED, /* the flit could be data, but hardly is */
    HUNT_HOPELESS,
};

/* A flit looks like a RETRY flit. It is one, or it is data. */
static inline void flitsim_hunt_pass(struct hunt *hunt)
{
    hunt->ruled_out &= ~(~hunt->ruled_out % (UINT32_C(2) << MOST_ROLLOVER) >> FLIT_SLOTS);
}

/* Takes each other good flit. What it finds or guesses is the rollover before this one. */
enum hunt_outcome flitsim_hunt(struct hunt *hunt, enum direction direction,
                               const uint8_t flit[FLIT_BYTES], unsigned *rollover);

#endif
