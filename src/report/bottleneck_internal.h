/* What the files that name a bottleneck share. */
#ifndef FLITSIM_REPORT_BOTTLENECK_INTERNAL_H
#define FLITSIM_REPORT_BOTTLENECK_INTERNAL_H

#include "report/bottleneck.h"
#include "report/evidence.h"

/* A wait matters when it adds this share to the time that an access takes without waiting. */
#define LONG_WAIT 0.25

static inline bool flitsim_is_long(const struct evidence *evidence, double wait_ns)
{
    return wait_ns > LONG_WAIT * evidence->service_ns;
}

static inline unsigned flitsim_percent(double share)
{
    return (unsigned)(share * 100 + 0.5);
}

static inline enum direction flitsim_busier_way(const struct evidence *evidence)
{
    return evidence->slots[DOWN] > evidence->slots[UP] ? DOWN : UP;
}

/* The next five return true, for the rule that has found the bottleneck. */

PRINTF_LIKE(4, 5)
bool flitsim_conclude(struct bottleneck *found, const char *kind, const char *part,
                      const char *format, ...);

/* Ends the phrase of a rule that blames a wait. */
bool flitsim_add_wait(const struct evidence *evidence, enum stage stage, struct bottleneck *found);

bool flitsim_blame_media(const struct evidence *evidence, struct bottleneck *found);

/* A Gen-Z workload's busiest link; and that, or credits, for a long wait to be sent. */
bool flitsim_blame_genz_link(const struct evidence *evidence, enum direction direction,
                             struct bottleneck *found);
bool flitsim_blame_genz_wait(const struct evidence *evidence, enum direction direction,
                             struct bottleneck *found);

/* False unless requests wait long to be sent again, as only Gen-Z's can. */
bool flitsim_blame_retransmissions(const struct evidence *evidence, struct bottleneck *found);

/* Rules of bottleneck_links.c. Each is false unless it has found the bottleneck. */
bool flitsim_blame_full_link(const struct evidence *evidence, struct bottleneck *found);
bool flitsim_blame_retries(const struct evidence *evidence, struct bottleneck *found);
bool flitsim_blame_recovery(const struct evidence *evidence, struct bottleneck *found);
bool flitsim_blame_up_wait(const struct evidence *evidence, struct bottleneck *found);
bool flitsim_blame_down_wait(const struct evidence *evidence, struct bottleneck *found);
bool flitsim_blame_socket_link(const struct evidence *evidence, struct bottleneck *found);
bool flitsim_blame_busy_link(const struct evidence *evidence, struct bottleneck *found);

#endif
