/* Holds one link's messages to the rules of CXL.cache and CXL.mem (CXL 2.0 sections 3.2 and 3.3).
 * It knows only what the messages say, and judges only where they leave no doubt. */
#ifndef FLITSIM_CHECK_CACHEMEM_REFEREE_H
#define FLITSIM_CHECK_CACHEMEM_REFEREE_H

#include "check/cachemem/catalogue.h"

enum memory_kind {
    ANY_DEVICE,      /* not known; or a switch, with both kinds below it */
    PLAIN_MEMORY,    /* Type 3 */
    COHERENT_MEMORY, /* Type 2 */
};

/* What the referees of a capture share. Zeroed, it is empty. */
struct referees {
    struct known_line *contents;
    struct referee *caching; /* those that have seen CXL.cache */
    unsigned count;
};

struct referee {
    struct checked_link *link;
    struct referees *all; /* or NULL: then it checks no data, and no other link */

    /* Its owner may set these. */
    enum memory_kind device;
    bool knows_all; /* nothing was open or cached when it began, or last forgot */
    bool keeps_poison;
    bool is_viral;
    bool takes_writes; /* it is known not to have gone viral before the capture began */

    bool has_plain_memory; /* a read has ended with no NDR */

    /* Private. */
    unsigned index;
    uint32_t life;
    struct tag_book *tags;
    struct cache_book *cache;
    struct referee *next_caching;
    record_number latest; /* message */
    record_number data_known_after;
    record_number poison_known_after; /* only the host can have it cleared */
    bool has_coherent_memory;
    uint64_t config_writes; /* of the link, at the latest message */
    uint64_t mem_count;
    uint64_t cache_count;
    uint64_t read_count;
};

void flitsim_referee_init(struct referee *referee, struct checked_link *link, struct referees *all);

/* The record is the flit in which the message ends. */
void flitsim_referee_take(struct referee *referee, const struct record *record,
                          const struct message *message);

/* While the other direction is not seen. The referee has forgotten all. */
void flitsim_referee_take_alone(struct referee *referee, const struct record *record,
                                const struct message *message);

/* Messages have been missed. */
void flitsim_referee_forget(struct referee *referee);

/* The link has been reset, and another device may be there. */
void flitsim_referee_restart(struct referee *referee);

/* Something other than CXL.mem may have changed the memory, or where addresses lead. */
static inline void flitsim_referee_doubt_data(struct referee *referee, record_number number)
{
    referee->data_known_after = referee->poison_known_after = number;
}

/* The device has sent a TLP, which may tell that a command of long ago is over. */
static inline void flitsim_referee_doubt_bytes(struct referee *referee, record_number number)
{
    referee->data_known_after = number;
}

/* Whether a snoop awaits its answer or its data. If so, gives the time and address of the oldest.
 */
bool flitsim_referee_awaits_snoop(const struct referee *referee, uint64_t *at_ps,
                                  uint64_t *address);

void flitsim_referee_end(struct referee *referee);

#endif
