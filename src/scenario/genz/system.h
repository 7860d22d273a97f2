/* The steps of building and running a system that are Gen-Z's alone. */
#ifndef FLITSIM_SCENARIO_GENZ_SYSTEM_H
#define FLITSIM_SCENARIO_GENZ_SYSTEM_H

#include "scenario/system.h"

/* Builds the components and links, maps their regions, and powers them on. False when memory has
 * run out. */
bool flitsim_system_add_genz(struct system *system, bool bytes);

/* Forgets what discovery has counted. The managers keep their own account of it. */
void flitsim_system_clear_genz_stats(struct system *system);

/* Where a workload's accesses enter its requester. */
struct memory *flitsim_system_genz_gate(const struct system *system,
                                        const struct workload_spec *spec);

#endif
