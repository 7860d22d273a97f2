/* A protocol as data: rows that say what one line's controller does on an event.
 *
 * The simulator, the explorer, the Murphi export and the manual all read the same rows. A message
 * for which no row applies is a protocol violation. */
#ifndef FLITSIM_CXL_COHERENCE_TABLE_H
#define FLITSIM_CXL_COHERENCE_TABLE_H

#include "base/common.h"

#define MOST_STATES 48U
#define MOST_EVENTS 48U
#define MOST_ACTIONS 5U
#define MOST_CANDIDATES 4U /* rows for one state and event */
#define MOST_ROWS 128U

/* A set of up to 16 states or events. */
#define SET(...) SET_OF(__VA_ARGS__, 63, 63, 63, 63, 63, 63, 63, 63, 63, 63, 63, 63, 63, 63, 63, 63)
#define SET_OF(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ...)                    \
    ((SET_4(a, b, c, d) | SET_4(e, f, g, h) | SET_4(i, j, k, l) | SET_4(m, n, o, p)) & \
     (UINT64_MAX >> 1))
#define SET_4(a, b, c, d) \
    (UINT64_C(1) << (a) | UINT64_C(1) << (b) | UINT64_C(1) << (c) | UINT64_C(1) << (d))

/* As a row's next state. */
#define SAME UINT8_MAX

/* Kind 0 ends a list. */
struct action {
    uint8_t kind;
    uint8_t argument;
};

/* A row applies in any of its states, on any of its events, if all the facts in `when` hold and
 * none in `unless`. The actions run in order, and then the state changes. */
struct row {
    uint64_t states;
    uint64_t events;
    uint8_t next;
    struct action actions[MOST_ACTIONS + 1];
    uint8_t when;
    uint8_t unless;
    /* Another legal choice where an earlier row applies too. The explorer tries them all. */
    bool alternative;
};

struct state_info {
    const char *name;
    const char *meaning;
    /* Only for the states of a cache. */
    char mesi;       /* as which of M, E, S and I it counts; ownership passes with GO */
    bool holds_data; /* the line's data still matters */
};

struct action_info {
    const char *name;
    const char *meaning;
    const char *const *arguments; /* their names; NULL if it takes none */
};

struct fact_info {
    const char *name;
    const char *meaning;
};

struct protocol {
    const char *name;
    const struct state_info *states;
    size_t state_count;
    const char *const *events; /* their names */
    size_t event_count;
    const struct action_info *actions; /* by kind */
    const struct fact_info *facts;     /* by bit */
    size_t fact_count;
    const struct row *rows;
    size_t row_count;
};

/* A protocol, indexed. It holds nothing that needs freeing. */
struct table {
    const struct protocol *protocol;
    size_t row_count; /* the protocol's own come first, in their order; then those of flaws */
    const struct row *rows[MOST_ROWS];
    uint8_t candidates[MOST_STATES][MOST_EVENTS][MOST_CANDIDATES]; /* index + 1; 0 ends them */
};

void flitsim_table_init(struct table *table, const struct protocol *protocol);

/* Adds a row. In each of its states and events it replaces the rows that have the same guard. */
void flitsim_table_patch(struct table *table, const struct row *row);

static inline bool flitsim_row_applies(const struct row *row, unsigned facts)
{
    return (facts & (row->when | row->unless)) == row->when;
}

/* Gives the indices of the rows that apply, the usual one first, and returns how many. */
static inline size_t flitsim_table_choices(const struct table *table, unsigned state,
                                           unsigned event, unsigned facts,
                                           uint8_t indices[MOST_CANDIDATES])
{
    const uint8_t *candidates = table->candidates[state][event];
    size_t count = 0;

    for (size_t i = 0; i < MOST_CANDIDATES && candidates[i] != 0; i++)
        if (flitsim_row_applies(table->rows[candidates[i] - 1], facts))
            indices[count++] = (uint8_t)(candidates[i] - 1);
    return count;
}

static inline uint8_t flitsim_next_state(const struct row *row, uint8_t state)
{
    return row->next == SAME ? state : row->next;
}

/* One writer or many readers: whether two caches may be in these states together. */
static inline bool flitsim_compatible(const struct state_info *a, const struct state_info *b)
{
    return a->mesi == 'I' || b->mesi == 'I' || (a->mesi == 'S' && b->mesi == 'S');
}

#endif
