/* What the link, its transmitter and its receiver need of each other. */
#ifndef FLITSIM_CXL_LINK_INTERNAL_H
#define FLITSIM_CXL_LINK_INTERNAL_H

#include "cxl/link/link.h"

/* The specification's defaults for forcing an LLCRD flit. */
#define LLCRD_ACK_THRESHOLD 16U
#define LLCRD_TIMER_FLITS 32U

/* The functions of a port's two timers. */
void flitsim_port_transmit(struct timer *transmit);
void flitsim_wire_arrive(struct timer *arrival);

/* Sets the transmitter for the first flit time in which it has something to send. */
void flitsim_port_wake(struct port *port);

/* Stops both directions for a while, and loses the flits on the wires. */
void flitsim_link_retrain(struct link *link);

/* Stops them for good. The caller has reported why. */
void flitsim_link_fail(struct link *link);

#endif
