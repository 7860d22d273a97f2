/* How a Type 3 device behind a switch serves the commands that a fabric manager tunnels to it. A
 * multi-logical device has those of CXL 2.0 section 7.6.7.5. As in later editions, it also tunnels
 * on to the mailboxes of its logical devices, and a whole device serves its mailbox's commands. */
#ifndef FLITSIM_CXL_DEVICE_MANAGEMENT_H
#define FLITSIM_CXL_DEVICE_MANAGEMENT_H

#include "cxl/device/mld.h"

/* Both give false when memory has run out. */
bool flitsim_manage_mld(struct mld *mld);
bool flitsim_manage_type3(struct type3 *device, struct transactor *transactor);

#endif
