/* A controller's own copy of a table, and how it picks among the rows that apply. */
#ifndef FLITSIM_CXL_CACHE_CHOOSER_H
#define FLITSIM_CXL_CACHE_CHOOSER_H

#include "base/random.h"
#include "cxl/coherence/flaws.h"

/* How a part departs from the usual rows. */
struct habits {
    bool random_choices;
    const struct flaw *const *flaws; /* of any kind */
    size_t flaw_count;
};

struct chooser {
    bool at_random;
    struct random random;
    struct table table;
};

void flitsim_chooser_init(struct chooser *chooser, const struct protocol *protocol,
                          const struct habits *habits, uint64_t seed, const char *part);

/* NULL if no row applies. */
static inline const struct row *flitsim_choose(struct chooser *chooser, unsigned state,
                                               unsigned event, unsigned facts)
{
    uint8_t indices[MOST_CANDIDATES];
    const struct table *table = &chooser->table;

    if (UNLIKELY(event >= MOST_EVENTS))
        return NULL;
    /* Mostly the first candidate is the answer. */
    unsigned first = table->candidates[state][event][0];
    if (first != 0 && !chooser->at_random && flitsim_row_applies(table->rows[first - 1], facts))
        return table->rows[first - 1];

    size_t count = flitsim_table_choices(table, state, event, facts, indices);
    if (count > 1 && chooser->at_random)
        return table->rows[indices[flitsim_random_below(&chooser->random, count)]];
    return count > 0 ? table->rows[indices[0]] : NULL;
}

#endif
