/* The Home agents of a domain, which do what the rows of cxl/coherence/home_protocol.h say. */
#ifndef FLITSIM_CXL_HOST_HOME_H
#define FLITSIM_CXL_HOST_HOME_H

#include "cxl/host/domain.h"

/* A line that a Home agent is serving. */
struct transaction {
    struct access access; /* to the memory; its data is the line's while the Home agent has that */
    struct home_line line;
    struct socket *socket;
    const struct memory_range *range;
    struct filter_entry *entry;
    struct journey *journey; /* of the requester's access, until a response takes it along */
    struct fifo waiting;     /* requests */
    struct transaction *next_free;
    uint16_t uqid;
    uint16_t cqid;
    bool frees_entry; /* it is a back-invalidation */

    /* The memory's answer, and the parts of it that a Type 2 device still owes. */
    uint8_t memory_event;
    bool answered_at_once;
    bool owes_ndr;
    bool owes_drs;
};

/* The socket whose Home agent a message from a cache is for, or NULL for any. */
const struct socket *flitsim_home_for(const struct domain *domain, const struct message *message);

/* Takes over a D2H or S2M message. `parcel->cache` is its sender. */
void flitsim_home_receive(struct domain *domain, struct parcel *parcel);

/* Adds a clause if a Home agent waits for a cache, and then gives that line's address. */
bool flitsim_home_describe_waits(const struct domain *domain, struct text *text, uint64_t *address);

/* Between home.c, which decides which row runs when, and home_actions.c, which runs it. */

/* `incoming` is the event's message, if that has data. */
void flitsim_home_run_row(struct transaction *transaction, const struct row *row, unsigned sender,
                          const struct message *incoming);

/* The `complete` of a transaction's access. */
void flitsim_home_memory_done(struct access *access);

#endif
