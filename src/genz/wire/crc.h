/* The two CRCs of an explicit packet. Both take their input low bit first, start from all ones and
 * are inverted at the end. */
#ifndef FLITSIM_GENZ_WIRE_CRC_H
#define FLITSIM_GENZ_WIRE_CRC_H

#include "base/common.h"

#define GENZ_ECRC_BYTES 3U

/* Guards the 5 bits of VC and the 7 of LEN, which a receiver needs before the packet's end. */
uint8_t flitsim_genz_pcrc(unsigned vc, unsigned len);

/* A packet's ECRC is that of all its bytes before it. */
uint32_t flitsim_genz_ecrc(const uint8_t *bytes, size_t size_bytes);

#endif
