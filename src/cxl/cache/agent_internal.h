/* What the two halves of a coherent cache need of each other: agent.c decides which row runs
 * when, and finds it room; agent_actions.c runs it. */
#ifndef FLITSIM_CXL_CACHE_AGENT_INTERNAL_H
#define FLITSIM_CXL_CACHE_AGENT_INTERNAL_H

#include "cxl/cache/agent.h"

static inline bool flitsim_agent_owns(const struct agent *agent, uint64_t address)
{
    return agent->setup.own != NULL && flitsim_decoder_claims(&agent->setup.own->decoder, address);
}

static inline const struct protocol *flitsim_agent_protocol(const struct agent *agent,
                                                            uint64_t address)
{
    return flitsim_agent_owns(agent, address) ? &flitsim_dcoh_protocol : &flitsim_cache_protocol;
}

/* Does the row's actions, and sets `line->state` to its next state. */
void flitsim_agent_run_row(struct agent *agent, struct line *line, const struct row *row);

/* Completes an operation after the cache's delay. Its result is set. */
void flitsim_agent_answer(struct agent *agent, struct access *access);

#endif
