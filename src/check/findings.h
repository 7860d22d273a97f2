/* What the rules have found. Its size does not depend on how often they are broken. */
#ifndef FLITSIM_CHECK_FINDINGS_H
#define FLITSIM_CHECK_FINDINGS_H

#include "check/rules.h"

#define KEPT_OF_EACH_RULE 5U

/* A count in a list, which is in the order of first use. */
struct tally {
    struct tally *next;
    const struct rule *rule; /* that was broken, or an omission */
    const char *what;        /* else what was checked */
    uint64_t count;
    record_number first;
    record_number last;
};

struct finding {
    struct finding *next;
    const struct checked_link *link;
    struct breach breach;
    const char *message;
};

/* Zeroed but for its arena, it is empty. */
struct findings {
    struct arena *arena;
    bool has_unreadable; /* the capture is whole, but nobody could check more of some link */
    bool lacks_memory;
    uint64_t violation_count;
    struct tally *broken;
    struct finding *kept;  /* in the order of their records */
    struct tally *omitted; /* apart from any link */
};

/* As flitsim_check_omit(), for what belongs to no link. */
void flitsim_findings_omit(struct findings *findings, const struct rule *omission,
                           record_number number);

#endif
