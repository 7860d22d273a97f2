/* What the files of a coherent cache need of each other: agent.c decides which row runs when, and
 * finds it room; agent_actions.c runs it; agent_control.c has all that departs from the tables. */
#ifndef FLITSIM_CXL_CACHE_AGENT_INTERNAL_H
#define FLITSIM_CXL_CACHE_AGENT_INTERNAL_H

#include "cxl/cache/agent.h"

/* An operation that the cache gives itself. */
struct errand {
    struct access access;
    struct agent *agent;
    struct join *join; /* or NULL */
};

static inline bool flitsim_agent_owns(const struct agent *agent, uint64_t address)
{
    return agent->setup.own != NULL && flitsim_decoder_claims(&agent->setup.own->decoder, address);
}

static inline const struct protocol *flitsim_agent_protocol(const struct agent *agent,
                                                            uint64_t address)
{
    return flitsim_agent_owns(agent, address) ? &flitsim_dcoh_protocol : &flitsim_cache_protocol;
}

/* Whether an event is a request of the host's for memory that is closed to it. */
static inline bool flitsim_agent_shuts_out(const struct agent *agent, unsigned event)
{
    return event >= FIRST_MEM_REQUEST && event < MEM_READ_FORWARD && agent->setup.own != NULL &&
           agent->setup.own->closed;
}

/* Does the row's actions, and sets `line->state` to its next state. */
void flitsim_agent_run_row(struct agent *agent, struct line *line, const struct row *row);

/* Completes an operation after the cache's delay. Its result is set. */
void flitsim_agent_answer(struct agent *agent, struct access *access);

/* Sends the data of the line's store for a pull, although the host will discard it. */
void flitsim_agent_send_refused_store(struct agent *agent, const struct line *line);

static inline struct line flitsim_agent_tracked_line(const struct agent *agent,
                                                     struct tracker *tracker)
{
    return (struct line){
        .address = tracker->address,
        .state = tracker->state,
        .uqid = tracker->uqid,
        .way = tracker->way,
        .data = tracker->way != NO_WAY ? agent->array.data[tracker->way] : tracker->data,
        .tracker = tracker,
        .operation = tracker->operation,
    };
}

/* `way` is NO_WAY for a line that is absent. */
static inline struct line flitsim_agent_stable_line(const struct agent *agent, uint64_t address,
                                                    size_t way)
{
    if (way == NO_WAY)
        return (struct line){ .address = address, .state = LINE_I, .way = NO_WAY };
    return (struct line){
        .address = address,
        .state = agent->array.ways[way].state,
        .way = way,
        .data = agent->array.data[way],
    };
}

/* The link to the line's tracker, or where that belongs. */
static inline struct tracker **flitsim_agent_tracker_link(const struct agent *agent,
                                                          uint64_t address)
{
    uint64_t bucket = address * GOLDEN_RATIO_64 >> 40 & agent->bucket_mask;
    struct tracker **link = &agent->buckets[bucket];

    while (*link != NULL && (*link)->address != address)
        link = &(*link)->next;
    return link;
}

/* Keeps the line's new state, and frees what it no longer needs. */
void flitsim_agent_settle(struct agent *agent, const struct line *line);

/* Begins the access as that operation, or has it wait for its line. Returns false if it must wait
 * for room. The second is for an agent that has restraints. */
bool flitsim_agent_start(struct agent *agent, struct access *access, enum operation operation);
RARELY_RUN bool flitsim_agent_start_restrained(struct agent *agent, struct access *access);

void flitsim_agent_try_blocked(struct agent *agent);

/* Whether a message without a row is legal all the same, as the host's refusal of a request for the
 * device's own memory or as a request that misses its decoder. If so, this acts on it. */
RARELY_RUN bool flitsim_agent_take_exception(struct agent *agent, struct line *line);

#endif
