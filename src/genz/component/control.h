/* A component's control space: its registers, as the component itself and a Control Read or Write
 * see them. They govern it: the component keeps no second copy of what they say. */
#ifndef FLITSIM_GENZ_COMPONENT_CONTROL_H
#define FLITSIM_GENZ_COMPONENT_CONTROL_H

#include "genz/component/registers.h"

struct genz_component;

/* An SSDT, MSDT, LPRT or MPRT. It costs nothing until it is first written. */
struct genz_route_table {
    uint32_t *entries; /* or NULL, while all are zero */
    uint32_t rows;
};

/* What each interface has. Only a switch's tables have rows. */
struct genz_interface_registers {
    uint64_t words[IFACE_BYTES / 8];
    struct genz_route_table lprt;
    struct genz_route_table mprt;
};

struct genz_target {
    uint64_t words[LIST_ROW_BYTES / 8];
};

struct genz_control {
    uint64_t core[CORE_BYTES / 8];
    uint64_t opcodes[OPCODES_BYTES / 8];
    uint64_t relay[SWITCH_BYTES / 8]; /* the Switch structure */
    uint64_t destinations[DESTINATIONS_BYTES / 8];
    uint64_t event[EVENT_BYTES / 8];
    uint64_t mechanical[MECHANICAL_BYTES / 8];
    struct genz_route_table ssdt;
    struct genz_route_table msdt;
    struct genz_target *targets;
    struct genz_control_map *map; /* where each structure is */
};

/* The component has its interfaces. False when memory has run out. */
bool flitsim_genz_control_init(struct genz_component *component);

/* Puts every register as it is at power-on: C-CFG and no CID, or, with only point-to-point links,
 * C-Up. Nothing is signalled. */
void flitsim_genz_control_reset(struct genz_component *component);

/* These take any size and alignment, and return a Reason. A write then has its effects. */
unsigned flitsim_genz_control_read(const struct genz_component *component, uint64_t address,
                                   uint8_t *bytes, size_t size_bytes);
unsigned flitsim_genz_control_write(struct genz_component *component, uint64_t address,
                                    const uint8_t *bytes, size_t size_bytes);

#endif
