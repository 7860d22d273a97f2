/* The links and the span of time that an output is narrowed to. */
#ifndef FLITSIM_OBSERVE_SELECTION_H
#define FLITSIM_OBSERVE_SELECTION_H

#include "observe/wires.h"

struct selection {
    const char *links; /* names of links and of their groups, split by commas; NULL for all */
    bool has_boot;
    uint64_t from_ps; /* after time zero */
    uint64_t to_ps;   /* the first time that is left out; or NEVER */
};

#define EVERYTHING ((struct selection){ .has_boot = true, .to_ps = NEVER })

/* Makes a flag for each link of wires.h, in the system's arena. A wrong name is bad usage. */
enum flitsim_status flitsim_select_links(const struct selection *selection, struct system *system,
                                         const bool **chosen, flitsim_error **err);

/* The present time as users count it, in which the boot is all at time zero. */
static inline uint64_t flitsim_observed_ps(const struct system *system)
{
    return system->boot.is_over ? flitsim_system_time_ps(system, flitsim_now(&system->sim)) : 0;
}

static inline bool flitsim_selects_now(const struct selection *selection,
                                       const struct system *system)
{
    uint64_t now_ps = flitsim_observed_ps(system);

    if (!system->boot.is_over)
        return selection->has_boot;
    return now_ps >= selection->from_ps && now_ps < selection->to_ps;
}

#endif
