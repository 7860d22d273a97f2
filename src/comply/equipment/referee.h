/* Holds what the analyser sees of CXL.cache and CXL.mem to their rules (CXL 2.0 sections 3.2.4,
 * 3.2.5 and 3.3), and fails the test at the first message that breaks one. It knows what the device
 * may hold only from the GOs and the answers to snoops. On a link with IDE it sees nothing. */
#ifndef FLITSIM_COMPLY_REFEREE_H
#define FLITSIM_COMPLY_REFEREE_H

#include "comply/station.h"

/* The device's cache is empty, and no request is open. The analyser records messages and TLPs from
 * now on, and the test leaves it at that. */
void flitsim_start_referee(struct station *at);

#endif
