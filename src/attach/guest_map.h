/* Where a guest finds its host's hierarchy. All of it lies in the BARs of a hidden PCI function,
 * the carrier. Those have 32 bits, so they share the holes that QEMU's q35 leaves below 4 GiB. */
#ifndef FLITSIM_ATTACH_GUEST_MAP_H
#define FLITSIM_ATTACH_GUEST_MAP_H

#include "scenario/scenario.h"

/* CXL.mem, from the end of the guest's low RAM to q35's own config space. */
#define GUEST_WINDOW_BASE (1 * GIB)
#define Q35_ECAM_BASE UINT64_C(0xB0000000)
#define MOST_WINDOW_BYTES (Q35_ECAM_BASE - GUEST_WINDOW_BASE)

/* CXL.io: config space for all buses, the host bridge's registers, and room for BARs. */
#define GUEST_ECAM_BASE UINT64_C(0xC0000000)
#define GUEST_ECAM_BYTES (256 * MIB)
#define GUEST_BRIDGE_BASE (GUEST_ECAM_BASE + GUEST_ECAM_BYTES)
#define GUEST_BARS_BASE (GUEST_BRIDGE_BASE + MIB)
#define GUEST_BARS_BYTES (255 * MIB)

static_assert(MOST_GUEST_SLOTS * SLOT_REGISTER_BYTES <= GUEST_BARS_BYTES, "all BARs find room");

#define ECAM_ID_SHIFT 12U
#define CARRIER_DEVICE 0x1EU /* on q35's bus 0 */
#define FIRST_BAR_OFFSET 0x10U

struct carrier_bar {
    uint64_t base; /* a multiple of its size */
    uint64_t size_bytes;
};

#define CARRIER_BAR_COUNT 4U

extern const struct carrier_bar flitsim_carrier_bars[CARRIER_BAR_COUNT];

#endif
