/* What the files of this folder share. */
#ifndef FLITSIM_CXL_FIRMWARE_INTERNAL_H
#define FLITSIM_CXL_FIRMWARE_INTERNAL_H

#include "cxl/firmware/access.h"

/* enumerate.c */

/* Numbers the root port's buses, and finds its registers. It needs no task. */
void flitsim_enumerate_port(struct firmware *firmware);

/* Gives the device its addresses, and finds its registers. */
void flitsim_enumerate_device(struct firmware *firmware);

#endif
