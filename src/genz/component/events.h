/* Unsolicited Events: what a component records, holds and sends to its managers. */
#ifndef FLITSIM_GENZ_COMPONENT_EVENTS_H
#define FLITSIM_GENZ_COMPONENT_EVENTS_H

#include "genz/component/event_log.h"
#include "genz/link/fabric.h"

struct genz_component;
struct genz_interface;

/* Something that has happened to a component. */
struct genz_occurrence {
    enum genz_cause cause;
    uint16_t interface; /* or GENZ_NO_INTERFACE */
    uint32_t culprit;   /* the GCID of the component that caused it; or GENZ_NO_GCID */
    uint8_t code;       /* of a vendor's cause; for a protocol error or a violation, the Reason */
    uint32_t es;        /* what the cause leaves open of the Event-Specific field */
};

static inline struct genz_occurrence flitsim_genz_occurrence(enum genz_cause cause)
{
    return (struct genz_occurrence){ cause, GENZ_NO_INTERFACE, GENZ_NO_GCID, 0, 0 };
}

/* Where a status register and its companions are, in their structure. */
struct genz_status_fields {
    unsigned status, detect, targets;
};

extern const struct genz_status_fields flitsim_genz_status_fields[STATUS_REGISTER_COUNT];

#define NO_STATUS_BIT 64U

/* The bit that records an event, in the register of its cause; or NO_STATUS_BIT. */
unsigned flitsim_genz_status_bit(const struct genz_event *event);

struct genz_events {
    struct genz_event_log *log;
    struct genz_event_counts counts;
    uint16_t last_event_id;       /* once counts.transmissions is not zero */
    uint64_t p2p_events_taken;    /* as a Requester, from its point-to-point peers */
    struct genz_tracker *tracker; /* its slots, and the outstanding event */
    struct genz_halter *halters;  /* by interface; NULL until it first takes an event */
};

/* False when memory has run out. */
bool flitsim_genz_events_init(struct genz_component *component, struct genz_event_log *log);

/* Forgets every event that it holds. */
void flitsim_genz_events_reset(struct genz_component *component);

/* Records it, and reports it if the registers say so. Nothing is sent before a later event. */
void flitsim_genz_signal(struct genz_component *component, const struct genz_occurrence *what);

/* Sets every Detect bit, and has every signal target send a packet. */
void flitsim_genz_report_everything(struct genz_component *component);

/* Halt UERT has been written. */
void flitsim_genz_halt_uert(struct genz_component *component);

/* Takes an event that came on a point-to-point link. A Requester is its peer's manager there. */
void flitsim_genz_take_p2p_event(struct genz_interface *interface, struct genz_parcel *parcel);

#endif
