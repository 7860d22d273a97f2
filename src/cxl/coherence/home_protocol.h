/* The Home agent's controller of a line. It resolves conflicts by serving one request at a time:
 * the others wait while the line is not HOME_IDLE. That also keeps the ordering rules of CXL 2.0
 * section 3.2.5 that fall to the host, such as one snoop at a time and no GO during a snoop.
 *
 * It has no cache of its own. It treats every memory as that of a Type 2 device, whose cache it
 * reaches through the snoops of its M2S requests; any other memory just ignores those. */
#ifndef FLITSIM_CXL_COHERENCE_HOME_PROTOCOL_H
#define FLITSIM_CXL_COHERENCE_HOME_PROTOCOL_H

#include "cxl/coherence/events.h"
#include "cxl/coherence/table.h"

/* The caches that one Home agent serves. */
#define MOST_CACHES 64U

enum home_state {
    HOME_IDLE,

    /* It waits for snoops, and writes back what they bring. */
    SNOOP_CURRENT,
    SNOOP_SHARED,
    SNOOP_ANY,
    SNOOP_OWN,
    SNOOP_UPGRADE,
    SNOOP_WRITE,
    SNOOP_ORDERED,
    SNOOP_WEAK,
    SNOOP_FLUSH,
    SNOOP_FILTER,
    SNOOP_READ_FORWARD,
    SNOOP_WRITE_FORWARD,

    /* It waits for the memory. */
    FETCH_CURRENT,
    FETCH_SHARED,
    FETCH_ANY,
    FETCH_OWN,
    CLAIM_UPGRADE,
    CLAIM_WRITE,
    CLAIM_ORDERED,
    CLAIM_WEAK,
    CLAIM_FLUSH,

    /* It waits for the data of a pull. */
    PULL_WRITE,
    PULL_ORDERED,
    PULL_WEAK,
    DISCARD_WRITE,
    DISCARD_ORDERED,
    DISCARD_WEAK,

    /* It waits for the memory to take that data. */
    SAVE_WRITE,
    SAVE_ORDERED,
    SAVE_WEAK,

    HOME_STATE_COUNT,
};

enum home_action {
    /* These only change the `struct home_line`. */
    ACCEPT = 1,
    ANSWERED,
    DROP_ANSWERER,
    NOT_OWNED,
    EXPECT_DIRTY,
    EXPECT_CURRENT,
    ADD_SHARER,
    ADD_OWNER,
    ASSUME_ALL,
    FORGET_ALL,
    SAVED,

    /* These also send a message or move data, which is up to the caller. */
    SNOOP,
    TAKE_DATA,
    RESPOND,
    SEND_DATA,
    ASK_MEMORY,
    HOME_ACTION_COUNT,
};

enum home_fact {
    OWN_MEMORY = 1,
    HAS_DATA = 2,
    IS_DIRTY = 4,
    OTHERS_SHARE = 8,
};

/* What a snoop's answer has promised. */
enum promised_data {
    NO_DATA,
    CURRENT_DATA, /* the cache keeps the line, dirty or not */
    DIRTY_DATA,
};

/* Sets of caches have a bit for each. Only the first two members outlast a transaction; the others
 * are zero in HOME_IDLE. The line's data, while the Home agent has it, is kept by the caller. */
struct home_line {
    uint64_t sharers; /* may hold the line; never the device whose memory it is */
    bool owned;       /* one of them may hold it in E or M */

    uint8_t state;
    uint8_t requester;
    uint8_t promised; /* an enum promised_data */
    bool has_data;
    bool saving;      /* a write to the memory is in flight */
    uint64_t snooped; /* have not answered yet */
};

/* `own_memory`: the event is a request from the device whose memory the line is. */
static inline unsigned flitsim_home_facts(const struct home_line *line, bool own_memory)
{
    return (own_memory ? OWN_MEMORY : 0U) | (line->has_data ? HAS_DATA : 0U) |
           (line->promised == DIRTY_DATA ? IS_DIRTY : 0U) |
           (line->sharers != 0 ? OTHERS_SHARE : 0U);
}

static inline bool flitsim_home_snoops_over(const struct home_line *line)
{
    return line->state >= SNOOP_CURRENT && line->state <= SNOOP_WRITE_FORWARD &&
           line->snooped == 0 && line->has_data == (line->promised != NO_DATA) && !line->saving;
}

/* Whether it will throw away the data that it has pulled, so that the store has no effect. */
static inline bool flitsim_home_discards(const struct home_line *line)
{
    return line->state >= DISCARD_WRITE && line->state <= DISCARD_WEAK;
}

/* The MetaValue of a write or a forward: what the host's caches may still hold. */
unsigned flitsim_home_view(const struct home_line *line);

/* Makes one action's change to the line. `sender` is the cache whose message is the event, and
 * `caches` all those that could hold the line. After SNOOP, the caller snoops `line->snooped`. */
void flitsim_home_act(struct home_line *line, struct action action, unsigned sender,
                      uint64_t caches);

/* Enters the row's next state, after its actions. */
void flitsim_home_advance(struct home_line *line, const struct row *row);

extern const struct protocol flitsim_home_protocol;

#endif
