/* What the files of this folder share. */
#ifndef FLITSIM_GENZ_LINK_INTERNAL_H
#define FLITSIM_GENZ_LINK_INTERNAL_H

#include "genz/link/link.h"

#define WORD_TIME_SHIFT 16

/* A port's timer: its wire is free, a credit is back or a packet has expired. */
void flitsim_genz_port_wake(struct timer *timer);

/* The timer of a port's conveyor. */
void flitsim_genz_port_arrive(struct timer *timer);

#endif
