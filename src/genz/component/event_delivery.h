/* What the files that deliver Unsolicited Events share. */
#ifndef FLITSIM_GENZ_COMPONENT_EVENT_DELIVERY_H
#define FLITSIM_GENZ_COMPONENT_EVENT_DELIVERY_H

#include "genz/component/component.h"

/* The selected one, the primary or fabric manager, the secondary, and a point-to-point peer. */
#define MOST_RECIPIENTS 4U

/* A manager, as a component's registers name it. */
struct genz_recipient {
    uint32_t gcid; /* GENZ_NO_GCID for the Requesters beyond its point-to-point links */
    uint8_t role;  /* an enum genz_manager_role */
    uint8_t mask;  /* which of the path masks is its own */
};

/* Whom to send an event of that cause, in order. Returns how many. One may be there twice. */
size_t flitsim_genz_recipients(const struct genz_component *component, enum genz_cause cause,
                               struct genz_recipient recipients[MOST_RECIPIENTS]);

/* Sends one packet, by the path whose turn it is, and tells how it went. `turn` counts the earlier
 * ones to this recipient, and `transmission` those with this Event ID. */
struct genz_transmission flitsim_genz_send_event(struct genz_component *component,
                                                 const struct genz_event *event, uint16_t event_id,
                                                 struct genz_recipient recipient, unsigned turn,
                                                 uint32_t transmission);

/* Puts an event in a slot, from where it will be sent, or counts it as lost. */
void flitsim_genz_hold_event(struct genz_component *component, const struct genz_event *event);

/* Counts an event that is not to be sent. */
void flitsim_genz_pass_over_event(struct genz_component *component, const struct genz_event *event);

#endif
