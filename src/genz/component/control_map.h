/* Where the parts of one control space lie, and what holds each. Only control*.c need this. */
#ifndef FLITSIM_GENZ_COMPONENT_CONTROL_MAP_H
#define FLITSIM_GENZ_COMPONENT_CONTROL_MAP_H

#include "genz/component/component.h"

/* In order of address, without gaps. */
enum region_kind {
    REGION_CORE,
    REGION_OPCODES,
    REGION_UUID_TABLE,
    REGION_INTERFACES,
    REGION_DESTINATIONS,
    REGION_SWITCH,
    REGION_EVENT,
    REGION_MECHANICAL,
    REGION_MEDIA,
    REGION_SERVICES,
    REGION_TARGET_HEAD,
    REGION_TARGET_ROWS,

    REGION_SSDT, /* from here on an item is a struct genz_route_table, and not words */
    REGION_MSDT,
    REGION_LPRTS,
    REGION_MPRTS,
    REGION_COUNT,
};

/* A run of like items. It has none if the component lacks that part. */
struct control_region {
    uint32_t start;
    uint32_t count;
    uint32_t item_bytes;   /* in control space: whole units */
    uint32_t stride_bytes; /* in our memory */
    void *first;
};

struct genz_control_map {
    struct control_region regions[REGION_COUNT];
    uint32_t size_bytes;

    /* What the component itself never reads. */
    uint64_t uuid_table[UUID_TABLE_BYTES / 8];
    uint64_t media[(LIST_ROWS + LIST_ROW_BYTES) / 8];
    uint64_t services[(LIST_ROWS + (GENZ_MOST_SERVICES + 1) * LIST_ROW_BYTES) / 8];
    uint64_t target_head[TARGET_ROWS / 8];
};

static inline void *flitsim_genz_region_item(const struct control_region *region, size_t index)
{
    return (char *)region->first + index * region->stride_bytes;
}

/* Brings the component into line with a structure that has been written or reset. */
void flitsim_genz_control_take_effect(struct genz_component *component, enum region_kind kind,
                                      size_t index);

#endif
