/* The states found so far, whole, numbered in the order of their finding. Threads add to it at
 * once, without locks.
 *
 * The states lie in one array, which is thus also the queue of the search. An open hash table
 * holds their numbers, each with 32 bits of the hash, so a look-up rarely reads a wrong state. */
#ifndef FLITSIM_VERIFY_STATE_SET_H
#define FLITSIM_VERIFY_STATE_SET_H

#include <stdatomic.h>

#include "base/random.h"

#define NO_STATE UINT32_MAX
#define MOST_STORED_STATES (UINT32_MAX - 2 * MIB)

/* What the table needs for each state, at its fullest. */
#define TABLE_BYTES_PER_STATE 13U

struct state_set {
    size_t words;
    uint64_t capacity;
    uint64_t *states;
    _Atomic uint64_t *slots;
    uint64_t slot_count; /* in use; all `most_slots` are reserved, but cost nothing until then */
    uint64_t most_slots;
    uint64_t crowded_at; /* states */

    char apart[64]; /* so that counting does not take the members above from other cores' caches */
    _Atomic uint64_t count;
    _Atomic bool overflowed;
    char end[64];
};

/* `slack` states may still be added after flitsim_state_set_is_crowded() turns true. False when
 * memory has run out; the set is to be freed either way. */
bool flitsim_state_set_init(struct state_set *set, size_t words, uint64_t capacity, uint64_t slack);
void flitsim_state_set_free(struct state_set *set);

static inline uint64_t flitsim_state_set_count(const struct state_set *set)
{
    return min_u64(atomic_load_explicit(&set->count, memory_order_relaxed), set->capacity);
}

static inline const uint64_t *flitsim_state_at(const struct state_set *set, uint64_t number)
{
    return &set->states[number * set->words];
}

static inline bool flitsim_same_state(const uint64_t *a, const uint64_t *b, size_t words)
{
    for (size_t i = 0; i < words; i++)
        if (a[i] != b[i])
            return false;
    return true;
}

/* Also starts to fetch the state's slot. */
uint64_t flitsim_state_set_hash(const struct state_set *set, const uint64_t *state);

/* The state's number, new or old. NO_STATE, and `overflowed`, if it is new and the set is full. */
uint32_t flitsim_state_set_add(struct state_set *set, const uint64_t *state, uint64_t hash);

/* NO_STATE if it is absent. Not while states are added. */
uint32_t flitsim_state_set_find(const struct state_set *set, const uint64_t *state);

static inline bool flitsim_state_set_is_crowded(const struct state_set *set)
{
    return flitsim_state_set_count(set) >= set->crowded_at;
}

/* Growing has two parts, so that threads can share the second. The first leaves a larger, empty
 * table. Every state must then be entered in it again. */
void flitsim_state_set_widen(struct state_set *set);
void flitsim_state_set_reenter(struct state_set *set, uint64_t first, uint64_t end);

#endif
