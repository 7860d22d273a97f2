/* A bounded table of records that are found by key, and forgotten together. */
#ifndef FLITSIM_CHECK_LEDGER_H
#define FLITSIM_CHECK_LEDGER_H

#include "base/map.h"
#include "check/rules.h"

struct ledger {
    struct map places; /* 1 + an index */
    char *entries;     /* once there has been one */
    size_t entry_bytes;
    size_t most;
    size_t count;
};

#define LEDGER_OF(type, room) ((struct ledger){ .entry_bytes = sizeof(type), .most = (room) })

/* In the order in which they were entered. */
static inline void *flitsim_ledger_at(const struct ledger *ledger, size_t index)
{
    return ledger->entries + index * ledger->entry_bytes;
}

/* NULL if there is none. */
static inline void *flitsim_ledger_find(const struct ledger *ledger, uint64_t key)
{
    uint64_t place = flitsim_map_get(&ledger->places, key);

    return place != 0 ? flitsim_ledger_at(ledger, place - 1) : NULL;
}

/* The key's entry, which is zeroed if it is new. There is room for one. NULL when memory has run
 * out, which is reported. The arena of the first link to enter one owns the ledger's memory. */
void *flitsim_ledger_enter(struct ledger *ledger, struct checked_link *link, uint64_t key);

void flitsim_ledger_clear(struct ledger *ledger);

/* Clears it if it is full, and says whether it did. */
bool flitsim_ledger_make_room(struct ledger *ledger);

#endif
