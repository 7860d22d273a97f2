/* A load or store of one line, as a workload hands it to a cache or to a fabric. */
#ifndef FLITSIM_SIM_ACCESS_H
#define FLITSIM_SIM_ACCESS_H

#include <stdalign.h>
#include <string.h>

#include "base/fifo.h"
#include "sim/journey.h"
#include "sim/operation.h"

enum access_result {
    ACCESS_DONE,
    ACCESS_POISONED,    /* a load's data is then as flitsim_line_ruin() leaves it */
    ACCESS_UNREACHABLE, /* no decoder claims the address, or its link has failed */
    ACCESS_REFUSED,     /* the memory would not do it */
};

/* The issuer owns the storage, and so bounds every queue that accesses wait in. */
struct access {
    /* Set by the issuer. */
    uint64_t address; /* physical, of the line */
    uint64_t mask;    /* the bytes that count */
    void (*complete)(struct access *access);
    const struct atomic *atomic; /* only for OP_ATOMIC */
    bool write;
    uint8_t operation; /* an enum operation; only a coherent cache takes it from the issuer */
    bool poisoned;     /* a store's data is ruined; a cache takes this only if it keeps no copy */

    /* The memory's, until it completes the access. */
    uint8_t load; /* that the device reported with its response */
    enum access_result result;
    struct fifo_node node;
    uint64_t due_ps;
    struct line_claim *claim;

    alignas(64) uint8_t data[LINE_BYTES];
    struct journey journey; /* begun by the issuer */
};

/* Whatever serves accesses. Those to one line take effect in the order of submission. An access
 * completes in a later event, never inside `submit`. */
struct memory {
    void (*submit)(struct memory *memory, struct access *access);
};

static inline void flitsim_submit(struct memory *memory, struct access *access)
{
    memory->submit(memory, access);
}

/* Copies the bytes of a line that `mask` selects. */
static inline void flitsim_line_merge(uint8_t *to, const uint8_t *from, uint64_t mask)
{
    if (LIKELY(mask == WHOLE_LINE)) {
        memcpy(to, from, LINE_BYTES);
        return;
    }
    for (; mask != 0; mask &= mask - 1)
        to[__builtin_ctzll(mask)] = from[__builtin_ctzll(mask)];
}

/* Whatever poisons a line also turns its data into all ones, and only a store to the whole line
 * changes that. So a part that loses the mark hands on wrong data, and a mark on any other data has
 * no cause. */
static inline void flitsim_line_ruin(uint8_t line[LINE_BYTES])
{
    memset(line, 0xFF, LINE_BYTES);
}

static inline bool flitsim_line_is_ruined(const uint8_t line[LINE_BYTES])
{
    return line[0] == 0xFF && memcmp(line, line + 1, LINE_BYTES - 1) == 0;
}

#endif
