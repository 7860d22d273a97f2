/* Random bit errors: each bit that crosses a wire flips with the same small chance. */
#ifndef FLITSIM_SIM_NOISE_H
#define FLITSIM_SIM_NOISE_H

#include "base/random.h"

struct noise {
    uint64_t clean_bits; /* before the next error */
    double gap_scale;
    struct random random;
};

/* `error_rate` is at least 0 and below 1. */
struct noise flitsim_noise(double error_rate, struct random random);

RARELY_RUN void flitsim_noise_flip(struct noise *noise, uint8_t *bytes, size_t size_bytes);

/* The next `size_bytes` stay clean. */
static inline void flitsim_noise_spare(struct noise *noise, size_t size_bytes)
{
    noise->clean_bits += 8 * size_bytes;
}

/* Whether the next `size_bytes` will have an error. */
static inline bool flitsim_noise_strikes(const struct noise *noise, size_t size_bytes)
{
    return noise->clean_bits < 8 * size_bytes;
}

/* Goes over `size_bytes` that it does not strike. */
static inline void flitsim_noise_pass(struct noise *noise, size_t size_bytes)
{
    noise->clean_bits -= 8 * size_bytes;
}

static inline void flitsim_noise_apply(struct noise *noise, uint8_t *bytes, size_t size_bytes)
{
    if (UNLIKELY(flitsim_noise_strikes(noise, size_bytes)))
        flitsim_noise_flip(noise, bytes, size_bytes);
    flitsim_noise_pass(noise, size_bytes);
}

#endif
