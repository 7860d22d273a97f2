/* The last things that the controllers of a domain did, from which a violation tells the story of
 * its line. */
#ifndef FLITSIM_CXL_CACHE_HISTORY_H
#define FLITSIM_CXL_CACHE_HISTORY_H

#include "base/text.h"
#include "cxl/coherence/home_protocol.h"

#define HISTORY_ENTRIES 2048U

/* A party is the number of a cache, or one of these. */
#define PARTY_HOME MOST_CACHES
#define PARTY_MEMORY (MOST_CACHES + 1)
#define PARTY_COUNT (MOST_CACHES + 2)

/* As a next state. */
#define NO_ROW (UINT8_MAX - 1)

/* One row that ran, or a message for which there was none. */
struct history_entry {
    uint64_t at_ps;
    uint64_t address;
    const struct protocol *protocol;
    uint8_t party;
    uint8_t sender; /* the party itself, for an event that is no message */
    uint8_t event;
    uint8_t state;
    uint8_t next;
};

struct history {
    uint64_t count;
    struct history_entry entries[HISTORY_ENTRIES];
};

static inline void flitsim_history_add(struct history *history, struct history_entry entry)
{
    history->entries[history->count++ % HISTORY_ENTRIES] = entry;
}

/* Draws the line's last entries as a sequence diagram, each message at the time when its receiver
 * acted on it. `names` are those of the parties. */
void flitsim_history_draw(const struct history *history, uint64_t address,
                          const char *const names[PARTY_COUNT], uint64_t zero_ps, struct text *out);

#endif
