/* Gives the messages that the analyser sees to the referee of captures, and fails the test at the
 * first that breaks a rule of CXL.cache or CXL.mem. On a link with IDE it sees nothing. */
#ifndef FLITSIM_COMPLY_REFEREE_H
#define FLITSIM_COMPLY_REFEREE_H

#include "comply/station.h"

/* The device's cache is empty, and no request is open. The analyser records messages and TLPs from
 * now on, and the test leaves it at that. */
void flitsim_start_referee(struct station *at);

#endif
