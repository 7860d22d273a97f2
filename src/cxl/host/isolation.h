/* How a domain goes on without a device whose link is down.
 *
 * The host forgets the device's requests, and a *stand-in* answers snoops in its place: it gives up
 * shared lines in silence, and hands over poison for each line that the device held in E or M. The
 * Home agent takes those back at once. Until it has, requests over a new link wait. */
#ifndef FLITSIM_CXL_HOST_ISOLATION_H
#define FLITSIM_CXL_HOST_ISOLATION_H

#include "cxl/host/domain.h"

/* The `link_changed` of a root port's user. Takes a `struct attachment *`. */
void flitsim_isolation_link_changed(void *part, bool up);

/* Takes over a message for the device. */
RARELY_RUN void flitsim_stand_in_receive(struct attachment *device, struct parcel *parcel);

/* Of domain.c: routes the device's messages as its flags now say. */
void flitsim_domain_follow_state(struct attachment *device);

#endif
