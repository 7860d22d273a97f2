#include "cxl/coherence/table.h"

#include <string.h>

static void add_candidate(struct table *table, uint8_t *candidates, bool replaces)
{
    const struct row *row = table->rows[table->row_count - 1];
    uint8_t kept[MOST_CANDIDATES] = { 0 };
    size_t count = 0;

    for (size_t i = 0; i < MOST_CANDIDATES && candidates[i] != 0; i++) {
        const struct row *other = table->rows[candidates[i] - 1];
        if (!replaces || other->when != row->when || other->unless != row->unless)
            kept[count++] = candidates[i];
    }
    assert(count < MOST_CANDIDATES);
    kept[count] = (uint8_t)table->row_count;
    memcpy(candidates, kept, sizeof(kept));
}

static void add_row(struct table *table, const struct row *row, bool replaces)
{
    assert(table->row_count < MOST_ROWS);
    table->rows[table->row_count++] = row;
    for (size_t state = 0; state < table->protocol->state_count; state++)
        for (size_t event = 0; event < table->protocol->event_count; event++)
            if (row->states >> state & row->events >> event & 1)
                add_candidate(table, table->candidates[state][event], replaces);
}

void flitsim_table_init(struct table *table, const struct protocol *protocol)
{
    assert(protocol->state_count <= MOST_STATES && protocol->event_count <= MOST_EVENTS);
    memset(table, 0, sizeof(*table));
    table->protocol = protocol;
    for (size_t i = 0; i < protocol->row_count; i++)
        add_row(table, &protocol->rows[i], false);
}

void flitsim_table_patch(struct table *table, const struct row *row)
{
    add_row(table, row, true);
}
