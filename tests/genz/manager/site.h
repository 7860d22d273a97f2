/* A rig with a plan and managers, and checks of what they have written. */
#ifndef FLITSIM_TESTS_GENZ_MANAGER_SITE_H
#define FLITSIM_TESTS_GENZ_MANAGER_SITE_H

#include "genz/manager/survey.h"
#include "genz/rig.h"

struct site_manager {
    struct rig_part *part; /* NULL if there is none of this role */
    struct genz_manager_config config;
    struct genz_manager *manager; /* these two once it is built */
    const struct genz_survey *survey;
};

struct site {
    struct genz_rig *rig;
    struct genz_plan plan;
    struct genz_wishes wishes[RIG_MOST_PARTS];
    struct site_manager managers[ROLE_COUNT];
};

struct site *site_new(void);

/* No rule may have been broken. */
void site_free(struct site *site);

/* These link the new part to `to`, unless that is NULL, and put it in the same subnet. */
struct rig_part *site_switch(struct site *site, struct rig_part *to);
struct rig_part *site_memory(struct site *site, struct rig_part *to);
struct rig_part *site_requester(struct site *site, struct rig_part *to);
struct site_manager *site_manager(struct site *site, enum genz_manager_role role,
                                  struct rig_part *to);

struct genz_wishes *site_wishes(struct site *site, const struct rig_part *part);

void site_build(struct site *site);

/* Builds it, and runs until all is quiet. */
void site_boot(struct site *site);

/* The survey of the manager that was the last to have surveyed the fabric. */
const struct genz_survey *site_surveyor(const struct site *site);

/* In that survey; or NULL. */
const struct genz_node *site_node(const struct site *site, const struct rig_part *part);

/* The first link between the two. */
struct rig_link *site_link(const struct rig_part *a, const struct rig_part *b);
void site_cut(struct rig_link *link, bool cut);

void site_signal(struct rig_part *part, enum genz_cause cause);

/* In its registers. */
uint32_t site_gcid(const struct rig_part *part);

/* One entry of its SSDT. */
uint32_t site_route(const struct rig_part *part, uint32_t cid, size_t route);

/* Stores to a line and loads it back, and says whether that worked. */
bool site_carries(struct rig_part *requester, uint64_t address);

/* Holds that survey against the real links. Then follows every route of the real tables,
 * from each component that it reaches to each other, and finds none that loops or goes astray, and
 * none missing (route_check.c). */
void site_check_routes(const struct site *site);

#endif
