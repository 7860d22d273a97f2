/* The Home agents of a domain, which do what the rows of cxl/coherence/home_protocol.h say. */
#ifndef FLITSIM_CXL_HOST_HOME_H
#define FLITSIM_CXL_HOST_HOME_H

#include "cxl/host/domain.h"

/* Without a snoop filter, a Home agent still notes this much of each line, so that it can flush a
 * range and knows what a vanished cache took along. It spares no snoop by it. */
enum grant {
    NOT_GRANTED,
    GRANTED_TO_SHARE,
    GRANTED_TO_OWNER, /* plus the number of that cache */
};

/* A request that the Home agent makes of itself: to take a line from every cache. */
struct chore {
    struct parcel request; /* a CLFlush from PARTY_HOME */
    struct join *join;
};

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
    uint8_t request;   /* the event; BACK_INVALIDATE if it serves no cache */
    uint8_t granted;   /* by this transaction: an enum grant */
    bool frees_entry;  /* it is a back-invalidation */
    bool repairs;      /* if its line is lost, it ends by poisoning the memory */
    struct join *join; /* of a chore; or NULL */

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

/* Between home.c, which decides which row runs when, home_actions.c, which runs it, and
 * home_chores.c, which has all that departs from the table. */

/* Runs the event, and all that follows from it without a wait. */
void flitsim_home_proceed(struct transaction *transaction, unsigned event, unsigned sender,
                          const struct message *incoming);

/* Takes the transaction's line from every cache, and then closes it. */
void flitsim_home_take_back(struct transaction *transaction);

/* Tries the requests in `domain->ready`. */
void flitsim_home_try_ready(struct domain *domain);

/* `incoming` is the event's message, if that has data. */
void flitsim_home_run_row(struct transaction *transaction, const struct row *row, unsigned sender,
                          const struct message *incoming);

/* The `complete` of a transaction's access. */
void flitsim_home_memory_done(struct access *access);

/* Sends an M2S request, or does what stands for that in another memory. */
void flitsim_home_ask_memory(struct transaction *transaction, unsigned event);

/* The transaction's access to the memory ends as ACCESS_UNREACHABLE. */
RARELY_RUN void flitsim_home_fail_access(struct transaction *transaction);

/* The rest is called only in a wary domain. */

/* Whether it has taken over a request whose line has just been opened. */
RARELY_RUN bool flitsim_home_intercept(struct transaction *transaction, struct parcel *request);

/* Notes a write that has failed or cured, and returns the event for the memory's answer. */
RARELY_RUN unsigned flitsim_home_judge_answer(struct transaction *transaction);

/* The line is idle again. Returns false if this has given the transaction more to do. */
RARELY_RUN bool flitsim_home_end_chore(struct transaction *transaction);

/* Begins a chore, which gives `join` a job. The caller then tries the ready requests. */
void flitsim_home_add_chore(struct domain *domain, uint64_t address, struct join *join);

/* Calls `visit` for each line that a cache may hold or that is being served. `owner` is the cache
 * that held it in E or M when it was last idle, or PARTY_HOME. */
void flitsim_home_visit_lines(struct domain *domain,
                              void (*visit)(void *context, uint64_t address, unsigned owner),
                              void *context);

/* That `owner`, for a line that is being served. */
unsigned flitsim_home_owner(const struct transaction *transaction);

/* Keeps `socket->grants`, as the transaction closes. */
void flitsim_home_note_grant(struct transaction *transaction);

static inline bool flitsim_home_is_lost(const struct transaction *transaction)
{
    return flitsim_map_get(&transaction->socket->domain->lost, transaction->access.address) != 0;
}

/* Whether it waits for data that it has pulled. */
static inline bool flitsim_home_is_pulling(const struct home_line *line)
{
    return line->state >= PULL_WRITE && line->state <= DISCARD_WEAK;
}

#endif
