/* The TLPs of a litmus test. Each direction of a link is one queue, which stands for both of its
 * ends: a TLP stays there until it has taken effect, and may begin to once it can pass all that are
 * ahead of it. An operation has at most one in flight, its request or its completion. */
#ifndef FLITSIM_VERIFY_LITMUS_TLPS_H
#define FLITSIM_VERIFY_LITMUS_TLPS_H

#include "verify/litmus_plan.h"

enum tlp_role {
    NO_TLP,
    REQUEST_TLP,
    COMPLETION_TLP,
    FRUITLESS_TLP, /* the completion of a poll that has not found its value */
};

/* Gives each operation on CXL.io its `route`, once all are known. `flaw` may be NULL, and is in
 * every port. False when memory has run out. */
bool flitsim_litmus_plan_routes(struct litmus_plan *plan, const struct scenario *scenario,
                                const struct flaw *flaw, struct arena *arena);

/* In a state, `tlps` is a byte for each operation on CXL.io: the TLPs by queue and then by age, and
 * zeros after them. */

static inline size_t flitsim_litmus_tlp_room(const struct litmus_plan *plan)
{
    return (size_t)__builtin_popcountll(plan->on_io);
}

static inline enum tlp_role flitsim_litmus_tlp_role(uint8_t tlp)
{
    return (enum tlp_role)(tlp / MOST_LITMUS_OPERATIONS);
}

static inline size_t flitsim_litmus_tlp_operation(uint8_t tlp)
{
    return tlp % MOST_LITMUS_OPERATIONS;
}

void flitsim_litmus_tlp_send(const struct litmus_plan *plan, uint8_t *tlps, size_t operation,
                             enum tlp_role role);

/* Returns the role of the operation's TLP, which there is. */
enum tlp_role flitsim_litmus_tlp_remove(const struct litmus_plan *plan, uint8_t *tlps,
                                        size_t operation);

bool flitsim_litmus_tlp_may_arrive(const struct litmus_plan *plan, const uint8_t *tlps,
                                   size_t place);

/* The operations that have one, as a set. */
uint64_t flitsim_litmus_tlps_in_flight(const struct litmus_plan *plan, const uint8_t *tlps);

/* For reports */

void flitsim_litmus_describe_sending(const struct litmus_plan *plan, size_t operation,
                                     const struct narration *narration);

/* `tlps` are those before the operation's arrives. */
void flitsim_litmus_describe_arrival(const struct litmus_plan *plan, const uint8_t *tlps,
                                     size_t operation, const struct narration *narration);

#endif
