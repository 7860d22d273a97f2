/* A memory with two links to a switch, and on that a requester and a manager of each sort. The
 * managers only note the events that come, and halt them if they are alive. */
#ifndef FLITSIM_TESTS_GENZ_COMPONENT_EVENT_BENCH_H
#define FLITSIM_TESTS_GENZ_COMPONENT_EVENT_BENCH_H

#include "genz/rig.h"

enum {
    CID_MEMORY = 1,
    CID_SWITCH,
    CID_REQUESTER,
    CID_PM,
    CID_PFM,
    CID_SFM,
    CID_ERROR,
    CID_MECHANICAL,
    CID_END,
};

#define MOST_HEARD 128U

struct listener {
    struct rig_part *part;
    bool dead;
    size_t count; /* of all; the latest take the places of the first */
    struct genz_fields heard[MOST_HEARD];
    struct pool halts;
};

struct event_bench {
    struct genz_rig *rig;
    struct rig_part *memory;
    struct rig_part *relay;
    struct rig_part *requester;
    struct rig_link *links[2];         /* the memory's, by interface */
    struct listener managers[CID_END]; /* by CID, from CID_PM on */
    struct rig_tap *sent;              /* by the memory: its events alone */
    uint64_t structure;                /* the address of its Error and Signal Event structure */
};

/* Change the configurations and the conventions between these two. Once started, the memory reports
 * everything to the PFM, and knows the SFM and the PM. */
struct event_bench *bench_new(void);
void bench_start(struct event_bench *bench);

/* Both of the above. */
struct event_bench *bench_running(void);

/* Fails the test if any rule was broken. */
void bench_free(struct event_bench *bench);

/* Has a component note the events that reach it, and halt them. */
void bench_listen(struct listener *listener, struct rig_part *part);

/* A tap that sees Unsolicited Events, and nothing else. */
struct rig_tap *bench_tap_events(struct rig_part *part);

/* Has a component report everything to its PFM. */
void bench_manage(struct rig_part *part, unsigned pfm_cid);

void bench_signal(struct rig_part *part, enum genz_cause cause);
void bench_signal_at(struct rig_part *part, enum genz_cause cause, uint16_t interface);

/* Gives the memory a path, and adds it to the mask with that number. */
void bench_add_path(struct event_bench *bench, unsigned path, unsigned interface, unsigned mask);

#endif
