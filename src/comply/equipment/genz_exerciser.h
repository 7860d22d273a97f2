/* How a trial sets the Gen-Z exerciser up. What tests do with it is in genz_station.h. */
#ifndef FLITSIM_COMPLY_GENZ_EXERCISER_H
#define FLITSIM_COMPLY_GENZ_EXERCISER_H

#include "comply/trial.h"

/* Before power-on. No test has a use for a fabric's own managers, so no boot waits for them. */
void flitsim_stop_genz_managers(struct system *system);

/* Takes the far ends of the subject's links, and resets it. */
void flitsim_attach_exerciser(struct station *at);

/* Adds a line for each of the latest packets. */
void flitsim_exerciser_describe(const struct exerciser *exerciser, struct text *out);

#endif
