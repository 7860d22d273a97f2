/* What describes a manager, and what its administrator has asked for. Defaults and limits are in
 * the scenario's key tables. */
#ifndef FLITSIM_GENZ_MANAGER_CONFIG_H
#define FLITSIM_GENZ_MANAGER_CONFIG_H

#include "genz/component/config.h"

/* The wishes for one component, which a manager knows by its serial number. They say nothing of
 * where it is or whether it exists. */
struct genz_wishes {
    const char *name;
    uint16_t cids[GENZ_MOST_OWN_CIDS]; /* unique in the subnet */
    size_t cid_count;                  /* the manager chooses the rest */
    uint64_t sid;
    uint64_t unreported; /* a bit for each enum genz_cause that is to send no event */
};

struct genz_plan {
    const struct genz_wishes *wishes; /* by serial number, less one */
    size_t count;
};

struct genz_manager_config {
    enum genz_manager_role role;
    uint64_t event_time_ps; /* that it spends on each event before it acts */
    uint64_t queue_depth;   /* events that can wait; it loses more */
    uint64_t patience_ps;   /* a secondary that nobody has configured by then starts by itself */
    bool awaits_primary;    /* a fabric manager leaves discovery to its fabric's Primary Manager */

    /* It gives every component these, in ticks of at most 4,095 ns. */
    uint64_t packet_deadline_ps;
    uint64_t responder_deadline_ps;
};

#endif
