/* Random bit errors: each bit of a flit's slots and CRC flips with the same small chance. */
#ifndef FLITSIM_CXL_LINK_NOISE_H
#define FLITSIM_CXL_LINK_NOISE_H

#include "base/random.h"
#include "cxl/wire/flit.h"

#define FLIT_BITS (UINT64_C(8) * FLIT_BYTES)

struct noise {
    uint64_t clean_bits; /* before the next error */
    double gap_scale;
    struct random random;
};

/* `error_rate` is at least 0 and below 1. */
struct noise flitsim_noise(double error_rate, struct random random);

RARELY_RUN void flitsim_noise_flip(struct noise *noise, uint8_t flit[FLIT_BYTES]);

/* The next flit stays clean. */
static inline void flitsim_noise_spare_flit(struct noise *noise)
{
    noise->clean_bits += FLIT_BITS;
}

static inline void flitsim_noise_apply(struct noise *noise, uint8_t flit[FLIT_BYTES])
{
    if (UNLIKELY(noise->clean_bits < FLIT_BITS))
        flitsim_noise_flip(noise, flit);
    noise->clean_bits -= FLIT_BITS;
}

#endif
