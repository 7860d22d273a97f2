/* A Gen-Z manager. It knows the fabric only through the packets of its own component. */
#ifndef FLITSIM_GENZ_MANAGER_MANAGER_H
#define FLITSIM_GENZ_MANAGER_MANAGER_H

#include "genz/component/component.h"
#include "genz/manager/config.h"

struct genz_manager;

/* It starts in the next event. `config` and `plan` outlive it. NULL when memory has run out. */
struct genz_manager *flitsim_genz_manager_new(struct genz_component *component,
                                              const struct genz_manager_config *config,
                                              const struct genz_plan *plan);

/* A dead manager drops every event and sends nothing new. Its component still works. */
void flitsim_genz_manager_set_dead(struct genz_manager *manager, bool dead);

#endif
