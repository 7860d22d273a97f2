/* The latest steps that a system's requests took: messages on links, and rows of the coherence
 * tables. They lie in a ring and are chained by their line, so an access can be told in full once
 * it has turned out to be worth it.
 *
 * An *exchange* is a request with its answers, over all their hops. Its first step *opens* it, and
 * lends the others its line. */
#ifndef FLITSIM_OBSERVE_JOURNAL_JOURNAL_H
#define FLITSIM_OBSERVE_JOURNAL_JOURNAL_H

#include "observe/journal/packet_ring.h"
#include "observe/wires.h"

enum entry_kind {
    ENTRY_MESSAGE, /* of CXL.cache or CXL.mem */
    ENTRY_TLP,
    ENTRY_GENZ,
    ENTRY_ROW,
};

struct journal_entry {
    uint64_t key;
    uint64_t sent_ps;
    uint64_t at_ps;
    uint64_t packet; /* the place of the one that ended it; or NO_PACKET */
    union {
        uint64_t bits[2]; /* of a message */
        struct tlp_header tlp;
        struct {
            uint64_t address;
            uint16_t request; /* the low bits of its number */
            uint16_t tag;
            uint8_t ocl, opcode, reason;
            bool is_repeat;
        } genz;
        struct {
            const struct protocol *protocol;
            uint8_t party, sender, event, state, next; /* as in a struct history_entry */
        } row;
    };

    /* These two count entries backwards. */
    uint32_t previous; /* in its chain; 0 for none */
    uint32_t opener;

    uint32_t link; /* as in wires.h */
    uint8_t kind;  /* an enum entry_kind */
    uint8_t direction;
    uint8_t channel; /* of a message */
    bool is_dropped; /* by its receiver, for a bad CRC */
};

typedef void access_ended_fn(void *context, size_t workload, const struct ended_access *ended);

struct journal_setup {
    struct arena *arena;
    bool keeps_packets;
    access_ended_fn *ended; /* when it is called, the journal has all the steps so far */
    void *context;
};

struct journal {
    struct journal_setup setup;
    struct system *system;
    struct wire_listener listener;
    struct checkpoint *checkpoints; /* two for each CXL link; NULL during the boot */
    uint64_t *rows_read; /* by component: of the history of the domain that it is the first of */

    /* Entries are numbered from `mask + 1` on, so that 0 is one that is long gone. */
    struct journal_entry *entries;
    uint64_t mask;
    uint64_t next;
    uint64_t *chains; /* by the hash of a key: its latest entry */
    unsigned chain_shift;
    struct map openers; /* from what names an exchange on the wire, to its first entry */
    struct packet_ring packets;
};

/* Before time moves, in a system that runs on bytes; and then at time zero. Both give false when
 * memory has run out. */
bool flitsim_journal_attach(struct journal *journal, struct system *system,
                            const struct journal_setup *setup);
bool flitsim_journal_start(struct journal *journal);

/* Takes in the rows that have run since the last step. */
void flitsim_journal_catch_up(struct journal *journal);

/* NULL once it is gone. */
static inline const struct journal_entry *flitsim_journal_at(const struct journal *journal,
                                                             uint64_t number)
{
    return journal->next - number <= journal->mask ? &journal->entries[number & journal->mask]
                                                   : NULL;
}

static inline uint64_t flitsim_journal_oldest(const struct journal *journal)
{
    return max_u64(journal->next - journal->mask, journal->mask + 1);
}

/* Keys. A *space* is the component whose addresses they are: the first host of a domain, or a Gen-Z
 * requester. A TLP may have many lines, so it goes by its page. */

#define KEY_ADDRESS_BITS (ADDRESS_BITS - LINE_SHIFT)

static inline uint64_t flitsim_line_key(size_t space, uint64_t address)
{
    return (uint64_t)space << (KEY_ADDRESS_BITS + 1) |
           (address >> LINE_SHIFT & flitsim_ones(KEY_ADDRESS_BITS));
}

static inline uint64_t flitsim_page_key(size_t space, uint64_t address)
{
    return flitsim_line_key(space, address - address % TLP_PAGE_BYTES) | UINT64_C(1)
                                                                             << KEY_ADDRESS_BITS;
}

static inline size_t flitsim_key_space(uint64_t key)
{
    return key >> (KEY_ADDRESS_BITS + 1);
}

static inline uint64_t flitsim_key_address(uint64_t key)
{
    return (key & flitsim_ones(KEY_ADDRESS_BITS)) << LINE_SHIFT;
}

static inline size_t flitsim_space_of(const struct scenario *scenario, size_t component)
{
    const struct component_spec *host = &scenario->components[flitsim_host_of(scenario, component)];

    return host->kind == COMPONENT_HOST ? host->domain : component;
}

/* NULL unless the space is coherent. */
static inline const struct domain *flitsim_space_domain(const struct system *system, size_t space)
{
    const struct socket *socket = system->components[space].socket;

    return socket != NULL ? socket->domain : NULL;
}

/* A chain also has entries of other keys. */
static inline uint64_t *flitsim_journal_chain(const struct journal *journal, uint64_t key)
{
    return &journal->chains[key * GOLDEN_RATIO_64 >> journal->chain_shift];
}

/* The field of a channel's messages that names their exchange: Tag, CQID or UQID. */
unsigned flitsim_identifier_field(enum channel channel);

/* Between journal.c and exchanges.c */

/* Makes an entry of the key, and gives it to be filled in. `opener` may be the entry itself. */
static inline struct journal_entry *flitsim_journal_add(struct journal *journal, uint64_t key,
                                                        uint64_t opener)
{
    uint64_t number = journal->next++;
    uint64_t *latest = flitsim_journal_chain(journal, key);
    struct journal_entry *entry = &journal->entries[number & journal->mask];

    *entry = (struct journal_entry){
        .key = key,
        .previous = *latest != 0 ? (uint32_t)min_u64(number - *latest, UINT32_MAX) : 0,
        .opener = (uint32_t)(number - opener),
    };
    *latest = number;
    return entry;
}

void flitsim_journal_add_rows(struct journal *journal, size_t space, const struct history *history);

static inline void flitsim_journal_read_rows(struct journal *journal, size_t space)
{
    const struct domain *domain = flitsim_space_domain(journal->system, space);

    if (domain != NULL)
        flitsim_journal_add_rows(journal, space, &domain->monitor.history);
}

bool flitsim_journal_add_checkpoints(struct journal *journal);
void flitsim_journal_hear_flit(struct wire_listener *listener, size_t link,
                               const struct wire_flit *flit);
void flitsim_journal_hear_packet(struct wire_listener *listener, size_t link,
                                 const struct genz_wire_packet *packet);

#endif
