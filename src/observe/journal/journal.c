#include "observe/journal/journal.h"

/* The ring is to outlast the slowest request, so it goes by how many there are in flight. */
#define ENTRIES_PER_REQUEST 32U
#define LEAST_ENTRIES (UINT64_C(1) << 15)
#define MOST_ENTRIES_KEPT (UINT64_C(1) << 19)
#define PACKET_BYTES_PER_ENTRY 128U

struct journal_observer {
    struct workload_observer observer;
    struct journal *journal;
    size_t workload;
    size_t space;
};

/* Rows */

/* The Home agent's dealings with itself would only lengthen a story. */
static bool is_worth_telling(const struct history_entry *row)
{
    return row->party != PARTY_HOME || (row->event != SNOOPS_OVER && row->event != FORGET);
}

NEVER_INLINED void flitsim_journal_add_rows(struct journal *journal, size_t space,
                                            const struct history *history)
{
    uint64_t oldest = history->count - min_u64(history->count, HISTORY_ENTRIES);

    for (uint64_t i = max_u64(journal->rows_read[space], oldest); i < history->count; i++) {
        const struct history_entry *row = &history->entries[i % HISTORY_ENTRIES];

        if (!is_worth_telling(row) || row->at_ps < journal->system->sim.zero_ps)
            continue;

        struct journal_entry *entry =
            flitsim_journal_add(journal, flitsim_line_key(space, row->address), journal->next);

        entry->kind = ENTRY_ROW;
        entry->sent_ps = entry->at_ps = row->at_ps;
        entry->row.protocol = row->protocol;
        entry->row.party = row->party;
        entry->row.sender = row->sender;
        entry->row.event = row->event;
        entry->row.state = row->state;
        entry->row.next = row->next;
    }
    journal->rows_read[space] = history->count;
}

void flitsim_journal_catch_up(struct journal *journal)
{
    const struct scenario *scenario = journal->system->scenario;

    for (size_t i = 0; i < scenario->component_count; i++)
        if (scenario->components[i].kind == COMPONENT_HOST && scenario->components[i].domain == i)
            flitsim_journal_read_rows(journal, i);
}

/* Accesses */

static void hear_end(struct workload_observer *observer, const struct ended_access *ended)
{
    const struct journal_observer *own = CONTAINER_OF(observer, struct journal_observer, observer);
    struct journal *journal = own->journal;

    flitsim_journal_read_rows(journal, own->space);
    journal->setup.ended(journal->setup.context, own->workload, ended);
}

static bool observe_workloads(struct journal *journal)
{
    const struct scenario *scenario = journal->system->scenario;
    struct journal_observer *observers =
        ARENA_ARRAY(journal->setup.arena, struct journal_observer, scenario->workload_count);

    for (size_t i = 0; observers != NULL && i < scenario->workload_count; i++) {
        observers[i] = (struct journal_observer){
            .observer.ended = hear_end,
            .journal = journal,
            .workload = i,
            .space = flitsim_space_of(scenario, scenario->workloads[i].agent),
        };
        flitsim_workload_observe(journal->system->workloads[i], &observers[i].observer);
    }
    return observers != NULL;
}

/* Making one */

static uint64_t entries_for(const struct system *system)
{
    uint64_t entries = 0;

    for (size_t i = 0; i < system->scenario->workload_count; i++)
        entries += ENTRIES_PER_REQUEST * system->workloads[i]->setup.schedule.outstanding;
    return next_power_of_two(min_u64(max_u64(entries, LEAST_ENTRIES), MOST_ENTRIES_KEPT));
}

bool flitsim_journal_attach(struct journal *journal, struct system *system,
                            const struct journal_setup *setup)
{
    *journal = (struct journal){
        .setup = *setup,
        .system = system,
        .listener = { .flit = setup->keeps_packets ? flitsim_journal_hear_flit : NULL,
                      .packet = flitsim_journal_hear_packet },
    };
    return flitsim_arena_defer(setup->arena, flitsim_map_free, &journal->openers) &&
           flitsim_wires_listen(system, NULL, &journal->listener);
}

bool flitsim_journal_start(struct journal *journal)
{
    struct arena *arena = journal->setup.arena;
    uint64_t count = entries_for(journal->system);

    journal->mask = count - 1;
    journal->next = count;
    journal->entries = ARENA_ARRAY(arena, struct journal_entry, count);
    journal->chains = ARENA_ARRAY(arena, uint64_t, count / 2);
    journal->chain_shift = 64 - log2_u64(count / 2);
    journal->rows_read = ARENA_ARRAY(arena, uint64_t, journal->system->scenario->component_count);
    return journal->entries != NULL && journal->chains != NULL && journal->rows_read != NULL &&
           (!journal->setup.keeps_packets ||
            flitsim_packet_ring_init(&journal->packets, arena, count * PACKET_BYTES_PER_ENTRY)) &&
           flitsim_journal_add_checkpoints(journal) && observe_workloads(journal);
}
