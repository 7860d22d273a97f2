#include "sim/noise.h"

#include "base/portable_math.h"

/* More bits than the longest run sends. */
#define ENDLESS_GAP 0x1p62

/* The gaps between independent errors are geometric: an exponential, rounded down. */
static uint64_t draw_gap(struct noise *noise)
{
    double gap = flitsim_random_exponential(&noise->random) * noise->gap_scale;

    return (uint64_t)(gap < ENDLESS_GAP ? gap : ENDLESS_GAP);
}

struct noise flitsim_noise(double error_rate, struct random random)
{
    struct noise noise = { .clean_bits = (uint64_t)ENDLESS_GAP, .random = random };

    if (error_rate > 0) {
        noise.gap_scale = -1 / flitsim_log1p(-error_rate);
        noise.clean_bits = draw_gap(&noise);
    }
    return noise;
}

void flitsim_noise_flip(struct noise *noise, uint8_t *bytes, size_t size_bytes)
{
    while (flitsim_noise_strikes(noise, size_bytes)) {
        bytes[noise->clean_bits / 8] ^= (uint8_t)(1U << noise->clean_bits % 8);
        noise->clean_bits += 1 + draw_gap(noise);
    }
}
