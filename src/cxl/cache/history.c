#include "cxl/cache/history.h"

#include <inttypes.h>

#include "base/sequence.h"

#define DRAWN_ENTRIES 20U

/* The count of the first entry to draw. */
static uint64_t first_drawn(const struct history *history, uint64_t address)
{
    uint64_t oldest = history->count - min_u64(history->count, HISTORY_ENTRIES);
    uint64_t first = history->count;

    for (unsigned found = 0; first > oldest && found < DRAWN_ENTRIES;)
        found += history->entries[--first % HISTORY_ENTRIES].address == address;
    return first;
}

static void draw_entry(struct sequence *diagram, const struct history_entry *entry,
                       const size_t columns[PARTY_COUNT], uint64_t time_ps)
{
    const struct protocol *protocol = entry->protocol;
    size_t column = columns[entry->party];

    flitsim_sequence_lead(diagram, "%" PRIu64 ".%" PRIu64 " ns", time_ps / NS, time_ps % NS / 100);
    flitsim_sequence_arrow(diagram, columns[entry->sender], column, "%s",
                           protocol->events[entry->event]);
    if (entry->next == NO_ROW)
        flitsim_sequence_note(diagram, column, "illegal in %s",
                              protocol->states[entry->state].name);
    else if (entry->next != entry->state && entry->party != PARTY_HOME)
        flitsim_sequence_note(diagram, column, "%s", protocol->states[entry->next].name);
}

void flitsim_history_draw(const struct history *history, uint64_t address,
                          const char *const names[PARTY_COUNT], uint64_t zero_ps, struct text *out)
{
    struct sequence diagram = { 0 };
    size_t columns[PARTY_COUNT] = { 0 };

    for (size_t party = 0; party < PARTY_COUNT; party++)
        if (names[party] != NULL)
            columns[party] = flitsim_sequence_column(&diagram, names[party]);
    for (uint64_t i = first_drawn(history, address); i < history->count; i++) {
        const struct history_entry *entry = &history->entries[i % HISTORY_ENTRIES];
        if (entry->address == address)
            draw_entry(&diagram, entry, columns, entry->at_ps - zero_ps);
    }
    flitsim_sequence_write(&diagram, out);
    flitsim_sequence_free(&diagram);
}
