/* An error that only Recovery can repair, and so a violation if none follows. */
#ifndef FLITSIM_CHECK_IO_REPAIR_H
#define FLITSIM_CHECK_IO_REPAIR_H

#include "check/rules.h"

/* Far more than the wires can hold while the two ends stop. */
#define MOST_FLITS_BEFORE_REPAIR 4096U
#define LONGEST_BEFORE_REPAIR_PS (25 * US)

/* Zeroed, nothing is waiting for one. */
struct repair {
    struct breach breach;
    const char *cause; /* a constant: "a framing error" */
    unsigned flits;
};

static inline void flitsim_repair_await(struct repair *repair, const struct rule *rule,
                                        const struct record *record, const char *cause)
{
    if (repair->cause == NULL)
        *repair = (struct repair){ .breach = BREACH(rule, record), .cause = cause };
}

static inline void flitsim_repair_miss(struct repair *repair, struct checked_link *link)
{
    flitsim_check_violate(link, repair->breach, "no Recovery follows %s", repair->cause);
    repair->cause = NULL;
}

/* Counts a flit. True if it was one too many, which is reported. */
static inline bool flitsim_repair_is_late(struct repair *repair, struct checked_link *link,
                                          const struct record *flit)
{
    if (LIKELY(repair->cause == NULL))
        return false;

    bool has_times = flitsim_has_time(flit) && repair->breach.at_ps != 0;

    if (++repair->flits <= MOST_FLITS_BEFORE_REPAIR &&
        !(has_times && flit->at_ps > repair->breach.at_ps + LONGEST_BEFORE_REPAIR_PS))
        return false;
    flitsim_repair_miss(repair, link);
    return true;
}

static inline void flitsim_repair_end(struct repair *repair, struct checked_link *link)
{
    if (repair->cause != NULL && link->ends_at_rest)
        flitsim_repair_miss(repair, link);
}

#endif
