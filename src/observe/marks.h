/* The moments of a run that are worth pointing at: events of the scenario, changes of links,
 * violations, and Gen-Z's Unsolicited Events. */
#ifndef FLITSIM_OBSERVE_MARKS_H
#define FLITSIM_OBSERVE_MARKS_H

#include "observe/selection.h"

enum mark_kind {
    MARK_EVENT,
    MARK_VIOLATION,
    MARK_GENZ_EVENT,
    MARK_LINK,
    MARK_KINDS,
};

extern const char *const flitsim_mark_kinds[MARK_KINDS];

struct mark {
    uint64_t at_ps; /* after time zero */
    uint64_t order; /* among those of one time */
    enum mark_kind kind;
    const char *verb;  /* of an event; or NULL */
    const char *where; /* a part, a link or a workload; or NULL */
    const char *text;
};

struct marks_setup {
    struct arena *arena;
    size_t most_of_a_kind;
    struct selection selection;
    const bool *chosen; /* the links whose changes count; NULL for all */
};

struct marks {
    struct marks_setup setup;
    struct system *system;
    struct wire_listener listener;
    uint8_t *link_states; /* the last that was marked, plus one */
    bool failed;          /* memory has run out */

    struct mark *all;
    size_t count;
    uint64_t of_kind[MARK_KINDS]; /* also those for which there was no room */
    uint64_t omitted;
};

/* Before time moves. False when memory has run out, here and below. */
bool flitsim_marks_attach(struct marks *marks, struct system *system,
                          const struct marks_setup *setup);

/* At the end: adds all that the system has kept by itself, and sorts them by time. */
bool flitsim_marks_finish(struct marks *marks);

#endif
