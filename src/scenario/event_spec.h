/* An entry of a scenario's `events`. */
#ifndef FLITSIM_SCENARIO_EVENT_SPEC_H
#define FLITSIM_SCENARIO_EVENT_SPEC_H

#include "scenario/entry.h"
#include "scenario/genz/spec.h"

enum event_verb {
    DO_CUT,
    DO_RESTORE,
    DO_REMOVE,
    DO_INSERT,
    DO_KILL,
    DO_REVIVE,
    DO_RAISE,
    DO_ANSWER,
    DO_SPOIL,
    DO_LOSE,
    DO_SEND,
    DO_COUNT,
};

/* As a scenario writes it, such as "cut". NULL after the last. */
const char *flitsim_event_verb_name(size_t verb);

/* Something that is done to the system from outside. */
struct event_spec {
    struct entry entry;
    enum event_verb verb;
    bool at_boot; /* at power-on, in place of `at_ps` */
    uint64_t at_ps;
    uint64_t repeat; /* how often in all */
    uint64_t every_ps;
    size_t part; /* in `components`, if the verb has one */
    size_t link; /* in `genz_links`, likewise */
    struct genz_event_spec genz;
};

#endif
