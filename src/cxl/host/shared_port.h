/* A root port with a switch below it, and there both Type 3 devices and a device with a cache. The
 * Home agent gets CXL.cache, and the responses with tags that could be its own.
 *
 * The device's link can come back while messages from before are still on the links above it. Real
 * software waits 100 ms for those to drain. Here each bears the epoch of that link instead. */
#ifndef FLITSIM_CXL_HOST_SHARED_PORT_H
#define FLITSIM_CXL_HOST_SHARED_PORT_H

#include "cxl/host/domain.h"

/* Becomes the user of their port, and filters the device's own, `far_port`. From now on the
 * attachment does not hear from there that the link is up, since that says nothing of the device's
 * own. False when memory has run out. */
bool flitsim_share_root_port(struct root_port *root, struct attachment *attachment,
                             struct port *far_port);

#endif
