/* The names of OpClasses, and of the operations of Core 64 and Control, modelled or not. Each
 * function gives NULL where it knows none. */
#ifndef FLITSIM_GENZ_WIRE_OPCODES_H
#define FLITSIM_GENZ_WIRE_OPCODES_H

#include "genz/wire/packet.h"

#define GENZ_OPCLASSES 32U
#define GENZ_OPCODES 32U

/* Such as "Core64". */
const char *flitsim_genz_opclass_name(unsigned ocl);

/* Such as "Read". */
const char *flitsim_genz_opcode_name(unsigned ocl, unsigned opcode);

/* The two together: "Core64Read". */
const char *flitsim_genz_kind_name(unsigned ocl, unsigned opcode);

#endif
