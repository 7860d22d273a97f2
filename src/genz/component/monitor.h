/* Holds what one component sends to the rules, by what it has received. It stands outside the
 * component's filters, and shares no state with the logic that it checks. */
#ifndef FLITSIM_GENZ_COMPONENT_MONITOR_H
#define FLITSIM_GENZ_COMPONENT_MONITOR_H

#include "genz/component/conduct.h"
#include "genz/link/fabric.h"

struct genz_component;

/* Zeroed, it is ready. */
struct genz_monitor {
    struct genz_verdict *verdicts; /* by Tag; NULL until a request meets a Reason */
    struct genz_watched_event event;
};

/* The plain traffic of first transmissions and good answers breaks none of its rules. */
static inline bool flitsim_genz_is_watched(const struct genz_parcel *parcel)
{
    const struct genz_fields *fields = &parcel->packet.fields;

    return fields->ocl == OCL_CONTROL || (fields->reason | parcel->notes.transmission) != 0;
}

/* These see every watched packet from the component, and to it. */
RARELY_RUN void flitsim_genz_watch_outbound(struct genz_component *component,
                                            const struct genz_parcel *parcel);
RARELY_RUN void flitsim_genz_watch_inbound(struct genz_component *component,
                                           const struct genz_parcel *parcel);

/* The component has been reset. */
void flitsim_genz_monitor_reset(struct genz_component *component);

#endif
