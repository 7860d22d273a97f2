/* What the equipment can do with IDE. The model has no key exchange, so this stands in for it; all
 * else acts on what the port at the host's end sends. The subject's link has IDE. */
#ifndef FLITSIM_COMPLY_IDE_TOOLS_H
#define FLITSIM_COMPLY_IDE_TOOLS_H

#include "comply/station.h"

/* Gives both ends their next keys, and has them start to use those. */
void flitsim_refresh_keys(struct station *at);

/* The port starts to send with a key that the device was not given. */
void flitsim_send_by_wrong_key(struct station *at);

/* For the port's next epoch. See flitsim_ide_inject(). */
void flitsim_spoil_mac(struct station *at, enum mac_fault fault, unsigned delay_flits);

/* For its next protocol flit: ALTERED_FLIT, REPLAYED_FLIT or DROPPED_FLIT. */
void flitsim_tamper(struct station *at, enum link_fault fault);

/* Both want a clean link, since retry would send a spoilt flit again unharmed. */
const char *flitsim_needs_ide(const struct subject *subject);
const char *flitsim_needs_ide_memory(const struct subject *subject);

#endif
