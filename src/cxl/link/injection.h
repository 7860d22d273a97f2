/* Errors that a port makes when test software asks for them, beside those of flitsim_port_inject().
 * Like that, these call nobody back. */
#ifndef FLITSIM_CXL_LINK_INJECTION_H
#define FLITSIM_CXL_LINK_INJECTION_H

#include "cxl/link/port.h"

#define CRC_BITS 16U

/* As BAD_CRC, with 1 to CRC_BITS bits of each CRC flipped. */
void flitsim_port_spoil_crcs(struct port *port, unsigned bits, uint64_t flits);

/* Tells the peer that CXL.io is active, which it has not asked. */
void flitsim_port_send_stray_almp(struct port *port);

/* Takes back every fault that has yet to strike, and heeds ALMPs again. */
void flitsim_port_end_injection(struct port *port);

#endif
