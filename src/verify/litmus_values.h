/* Numbers for the contents of lines and for what steps return, so that a state needs a byte for
 * each. Number 0 is all zeros.
 *
 * Values get their numbers as the search meets them. Which gets which depends on the threads'
 * timing, but nothing that the search reports does. */
#ifndef FLITSIM_VERIFY_LITMUS_VALUES_H
#define FLITSIM_VERIFY_LITMUS_VALUES_H

#include <pthread.h>
#include <stdatomic.h>

#include "verify/litmus_plan.h"

#define MOST_LITMUS_VALUES 256U

struct litmus_values {
    pthread_mutex_t lock; /* over the next three */
    size_t count;
    uint8_t bytes[MOST_LITMUS_VALUES][LINE_BYTES];
    const struct script_step *overflowed_at; /* or NULL */

    _Atomic uint32_t effects[MOST_LITMUS_OPERATIONS][MOST_LITMUS_VALUES]; /* those known so far */
};

struct effect {
    uint8_t contents; /* afterwards */
    uint8_t returned; /* by a load, a wait or an atomic, moved to index 0 */
    bool unexpected;
    bool overflow; /* there is no number left, and the rest means nothing */
};

/* `values` starts zeroed. False if the system has no lock to give. */
bool flitsim_litmus_values_init(struct litmus_values *values);

/* Takes a `struct litmus_values *`, in the form that flitsim_arena_defer() wants. */
void flitsim_litmus_values_free(void *values);

/* What an operation of the plan does to a line that holds `contents`. Any thread may ask. */
struct effect flitsim_litmus_effect(struct litmus_values *values, const struct litmus_plan *plan,
                                    size_t operation, uint8_t contents);

struct value_text {
    char text[2 * LINE_BYTES + 3];
};

/* A little-endian number: in decimal if it fits 64 bits, and otherwise as 0x and hex digits. */
struct value_text flitsim_litmus_value_text(const uint8_t *bytes, size_t size);

#endif
