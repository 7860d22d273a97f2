/* Flaws that need only a port, so that a host can have them as well as a device. */
#ifndef FLITSIM_CXL_FLAWS_PORT_FILTERS_H
#define FLITSIM_CXL_FLAWS_PORT_FILTERS_H

#include "cxl/flaws/flaws.h"

extern const size_t flitsim_port_flaw_count;

const struct flaw *flitsim_port_flaw(size_t index);

/* Of one of those. False when memory has run out. */
bool flitsim_port_flaw_install(const struct flaw *flaw, struct port *port);

#endif
