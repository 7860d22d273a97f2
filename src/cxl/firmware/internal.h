/* What the files of this folder share. */
#ifndef FLITSIM_CXL_FIRMWARE_INTERNAL_H
#define FLITSIM_CXL_FIRMWARE_INTERNAL_H

#include "cxl/firmware/access.h"

/* The data of an interrupt: the slot's ordinal, whether it is from the port, and the vector. */
#define INTERRUPT_OF_PORT MSIX_VECTORS
#define INTERRUPTS_PER_SLOT (2 * MSIX_VECTORS)

/* firmware.c */

void flitsim_firmware_link_changed(struct firmware *firmware, bool active);

/* The switch in the slot has been configured. */
void flitsim_firmware_welcome_slots(struct firmware *firmware);

/* hot_plug.c */

/* Has a downstream port interrupt on its events, and learns whether its link is active. */
void flitsim_watch_slot(struct firmware *firmware);
void flitsim_hear_slot(struct firmware *firmware);
void flitsim_hear_link_loss(void *software);

/* configure.c */

void flitsim_aim_vectors(struct firmware *firmware, enum link_end end, unsigned count);

/* decoders.c. Both return whether all is committed. */

bool flitsim_configure_memory(struct firmware *firmware);
bool flitsim_configure_routes(struct firmware *firmware);

/* enumerate.c */

/* Numbers the port's buses, and finds its registers. For a root port it needs no task. */
void flitsim_enumerate_port(struct firmware *firmware);

/* Gives the device its addresses, and finds its registers. */
void flitsim_enumerate_device(struct firmware *firmware);

#endif
