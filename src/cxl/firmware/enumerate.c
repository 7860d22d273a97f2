/* Gives out bus numbers and addresses. A function keeps them through its resets. */
#include "cxl/firmware/internal.h"

#define WINDOW_UNIT_BYTES MIB

struct platform flitsim_platform(struct tasks *tasks, uint64_t memory_bytes)
{
    uint64_t above = round_up(memory_bytes, TIB);

    return (struct platform){ .tasks = tasks,
                              .memory_bytes = memory_bytes,
                              .interrupt_address = above,
                              .next_address = above + WINDOW_UNIT_BYTES };
}

static uint64_t allocate(struct platform *platform, uint64_t size_bytes, uint64_t alignment_bytes)
{
    uint64_t base = round_up(platform->next_address, alignment_bytes);

    platform->next_address = base + size_bytes;
    return base;
}

/* 0 if there is no such BAR. */
static uint64_t size_bar(struct firmware *firmware, enum link_end end, unsigned bar)
{
    flitsim_field_write(firmware, end, bar, UINT64_MAX);
    return -(flitsim_field_read(firmware, end, bar) & ~BAR_FLAG_BITS);
}

void flitsim_enumerate_port(struct firmware *firmware)
{
    struct known_function *port = &firmware->ends[AT_PORT];
    unsigned bus = port->id >> 8;

    flitsim_find_capabilities(firmware, AT_PORT);
    firmware->ends[AT_DEVICE].id = flitsim_pci_id(bus + 1, 0, 0);
    flitsim_field_write(firmware, AT_PORT, BRIDGE_PRIMARY_BUS, bus);
    flitsim_field_write(firmware, AT_PORT, BRIDGE_SECONDARY_BUS, bus + 1);
    flitsim_field_write(firmware, AT_PORT, BRIDGE_SUBORDINATE_BUS, bus + 1);
    if (port->bar0 == 0) {
        uint64_t size_bytes = size_bar(firmware, AT_PORT, PCI_BAR0);

        if (size_bytes > 0)
            port->bar0 = allocate(firmware->setup.platform, size_bytes, size_bytes);
    }
    flitsim_field_write(firmware, AT_PORT, PCI_BAR0, port->bar0);
    flitsim_field_write(firmware, AT_PORT, PCI_MEMORY_ENABLE, 1);
    flitsim_find_in_bars(firmware, AT_PORT);
}

/* The root port's window holds BAR2, BAR0 and a MEMBAR0. Each is no larger than the one before. */
static void plan_window(struct firmware *firmware)
{
    struct known_function *device = &firmware->ends[AT_DEVICE];
    uint64_t bar0_bytes = max_u64(size_bar(firmware, AT_DEVICE, PCI_BAR0), COMPONENT_SPACE_BYTES);
    uint64_t bar2_bytes = size_bar(firmware, AT_DEVICE, ENDPOINT_BAR2);
    uint64_t bar2_span_bytes = bar2_bytes > 0 ? max_u64(bar2_bytes, bar0_bytes) : 0;

    if (!flitsim_firmware_is_well(firmware))
        return;
    firmware->window_bytes =
        round_up(bar2_span_bytes + bar0_bytes + COMPONENT_SPACE_BYTES, WINDOW_UNIT_BYTES);
    firmware->window_base =
        allocate(firmware->setup.platform, firmware->window_bytes,
                 max_u64(max_u64(bar2_span_bytes, bar0_bytes), WINDOW_UNIT_BYTES));
    device->bar2 = bar2_bytes > 0 ? firmware->window_base : 0;
    device->bar0 = firmware->window_base + bar2_span_bytes;
    device->membar0 = device->bar0 + bar0_bytes;
}

static void open_window(struct firmware *firmware)
{
    uint64_t base = firmware->window_base;
    uint64_t limit = base + firmware->window_bytes - 1;

    flitsim_field_write(firmware, AT_PORT, BRIDGE_BASE_LOW, (uint32_t)base / WINDOW_UNIT_BYTES);
    flitsim_field_write(firmware, AT_PORT, BRIDGE_BASE_HIGH, base >> 32);
    flitsim_field_write(firmware, AT_PORT, BRIDGE_LIMIT_LOW, (uint32_t)limit / WINDOW_UNIT_BYTES);
    flitsim_field_write(firmware, AT_PORT, BRIDGE_LIMIT_HIGH, limit >> 32);
}

/* The first memory read that the device sees is one of its RCRB, from which it learns where that is
 * (CXL 2.0 section 9.11.3). */
static void map_rcrbs(struct firmware *firmware)
{
    struct known_function *port = &firmware->ends[AT_PORT];

    if (port->rcrb == 0) {
        port->membar0 = allocate(firmware->setup.platform, COMPONENT_SPACE_BYTES + 2 * RCRB_BYTES,
                                 COMPONENT_SPACE_BYTES);
        port->rcrb = port->membar0 + COMPONENT_SPACE_BYTES;
        firmware->ends[AT_DEVICE].rcrb = port->rcrb + RCRB_BYTES;
    }
    flitsim_field_write(firmware, AT_PORT, CXLPORT_RCRB_BASE, port->rcrb / (2 * RCRB_BYTES));
    flitsim_field_write(firmware, AT_PORT, CXLPORT_RCRB_ENABLE, 1);
    for (enum link_end end = AT_PORT; end <= AT_DEVICE; end++) {
        flitsim_find_in_rcrb(firmware, end);
        flitsim_field_write(firmware, end, RCRB_MEMBAR0, firmware->ends[end].membar0);
        flitsim_field_write(firmware, end, RCRB_MEMORY_ENABLE, 1);
    }
    flitsim_find_in_bars(firmware, AT_PORT);
}

void flitsim_enumerate_device(struct firmware *firmware)
{
    const struct known_function *device = &firmware->ends[AT_DEVICE];

    flitsim_find_capabilities(firmware, AT_DEVICE);
    firmware->restricted = flitsim_field_read(firmware, AT_DEVICE, PCIE_TYPE) == PCIE_INTEGRATED;
    if (firmware->window_bytes == 0)
        plan_window(firmware);
    if (!flitsim_firmware_is_well(firmware))
        return;
    open_window(firmware);
    if (firmware->restricted)
        map_rcrbs(firmware);
    flitsim_field_write(firmware, AT_DEVICE, PCI_BAR0, device->bar0);
    flitsim_field_write(firmware, AT_DEVICE, ENDPOINT_BAR2, device->bar2);
    flitsim_field_write(firmware, AT_DEVICE, PCI_MEMORY_ENABLE, 1);
    flitsim_find_in_bars(firmware, AT_DEVICE);
}
