/* What software sees of a port and its device, read through real transactions. A task that has
 * entered the firmware calls these. */
#ifndef FLITSIM_CXL_FIRMWARE_LISTING_H
#define FLITSIM_CXL_FIRMWARE_LISTING_H

#include "cxl/firmware/commands.h"

/* Whether a scan of the buses finds it. The root port of a CXL 1.1 link has no place on a bus. */
bool flitsim_is_listed(struct firmware *firmware, enum link_end end);

/* The line with which lspci begins a function: its address, its class, and then `name`. */
void flitsim_list_title(struct firmware *firmware, enum link_end end, const char *name,
                        struct text *out);

/* All of config space, in the rows that `lspci -xxxx` writes and `lspci -F` reads. */
void flitsim_list_bytes(struct firmware *firmware, enum link_end end, struct text *out);

/* In words, with what lies behind the BARs and in the CDAT. */
void flitsim_list_summary(struct firmware *firmware, enum link_end end, struct text *out);

#endif
