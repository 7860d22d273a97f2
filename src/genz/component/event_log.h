/* The lives of a simulation's Unsolicited Events, for reports. No part decides anything by them.
 *
 * All events are counted, but only the first are kept. The boot and the run each have an allowance
 * of their own, and within each so have the events that never got a slot. */
#ifndef FLITSIM_GENZ_COMPONENT_EVENT_LOG_H
#define FLITSIM_GENZ_COMPONENT_EVENT_LOG_H

#include "genz/component/config.h"
#include "genz/wire/causes.h"
#include "sim/sim.h"

#define GENZ_KEPT_HELD 256U         /* events that got a slot */
#define GENZ_KEPT_UNHELD 32U        /* of each of the two fates of those that did not */
#define GENZ_KEPT_TRANSMISSIONS 132 /* of one event: enough for four managers */
#define GENZ_KEPT_LIVES (2 * (GENZ_KEPT_HELD + 2 * GENZ_KEPT_UNHELD))

enum genz_fate {
    FATE_OPEN,       /* it is still held */
    FATE_HALTED,     /* by a write to Halt UERT */
    FATE_ABANDONED,  /* no manager answered it, or the event that it waited behind */
    FATE_RESET,      /* its component was reset or taken out */
    FATE_NO_SLOT,    /* it only set its status bit */
    FATE_UNREPORTED, /* it was not selected, or its component had no manager to tell */
    FATE_COUNT,
};

/* Such as "no-slot". */
extern const char *const flitsim_genz_fate_names[FATE_COUNT];

/* What an event's packet says of it. */
struct genz_event {
    uint8_t cause; /* an enum genz_cause */
    uint8_t code;
    uint8_t level;      /* an enum genz_level */
    uint16_t interface; /* or GENZ_NO_INTERFACE */
    uint32_t culprit;   /* RC CID and RC SID; or GENZ_NO_GCID */
    uint32_t es;
};

struct genz_transmission {
    uint64_t at_ps;
    uint32_t manager;   /* its GCID; GENZ_NO_GCID for the Requester beyond a point-to-point link */
    uint16_t interface; /* GENZ_NO_INTERFACE if it looped back, or had no usable path */
    uint16_t event_id;
    uint8_t role; /* an enum genz_manager_role */
    bool looped_back;
};

/* Times are the clock's, so those of the boot are below sim->zero_ps. */
struct genz_life {
    const char *component;
    struct genz_event event;
    enum genz_fate fate;
    uint64_t raised_ps;
    uint64_t ended_ps; /* NEVER while it is open */
    uint64_t sent;     /* how often; it has an Event ID only once it is sent */
    struct genz_transmission *transmissions;
    size_t transmission_count; /* as `sent`, up to GENZ_KEPT_TRANSMISSIONS */
};

struct genz_event_counts {
    uint64_t raised;
    uint64_t fates[FATE_COUNT]; /* they add up to `raised` */
    uint64_t transmissions;
};

/* Zeroed, it is empty. */
struct genz_event_log {
    struct genz_event_counts all;
    struct genz_event_counts causes[CAUSE_COUNT];
    struct genz_life *lives[GENZ_KEPT_LIVES]; /* in the order in which they were raised */
    size_t life_count;

    uint64_t zero_ps;          /* as it was when the present allowance began */
    uint32_t kept[FATE_COUNT]; /* out of that allowance, by the fate that they began with */
};

/* Starts a life that is open, or that never got a slot. NULL if it is not one that is kept. */
struct genz_life *flitsim_genz_log_life(struct genz_event_log *log, struct sim *sim,
                                        const char *component, const struct genz_event *event,
                                        enum genz_fate fate);

void flitsim_genz_log_transmission(struct genz_life *life, struct sim *sim,
                                   const struct genz_transmission *transmission);

#endif
