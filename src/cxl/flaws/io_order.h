/* A deliberate bug in the order of TLPs. It changes the ordering table, so the simulator and the
 * explorer both have it. */
#ifndef FLITSIM_CXL_FLAWS_IO_ORDER_H
#define FLITSIM_CXL_FLAWS_IO_ORDER_H

#include "cxl/pcie/port.h"
#include "sim/flaw.h"

extern const struct flaw flitsim_write_passes_write;

bool flitsim_is_order_flaw(const struct flaw *flaw);

/* Does nothing for NULL, or a flaw of another kind. */
void flitsim_order_flaw_apply(const struct flaw *flaw, struct order_table *table);

/* Gives a port the flaw's table, and holds some writes back so that it shows. False when memory has
 * run out. */
bool flitsim_order_flaw_install(const struct flaw *flaw, struct io_port *port);

#endif
