/* Gives out bus numbers and addresses. A function keeps them through its resets. */
#include "cxl/firmware/internal.h"

#define WINDOW_UNIT_BYTES MIB
#define X86_INTERRUPT_ADDRESS 0xFEE00000U

struct platform flitsim_platform(struct tasks *tasks, struct boot_queue *boot,
                                 uint64_t memory_bytes)
{
    uint64_t above = round_up(memory_bytes, TIB);

    return (struct platform){ .tasks = tasks,
                              .boot = boot,
                              .memory_bytes = memory_bytes,
                              .interrupt_address = above,
                              .next_address = above + INTERRUPT_RANGE_BYTES };
}

struct platform flitsim_guest_platform(struct tasks *tasks)
{
    return (struct platform){ .tasks = tasks,
                              .interrupt_address = X86_INTERRUPT_ADDRESS,
                              .is_served = true };
}

/* Behind a switch, from what is reserved for that. */
static uint64_t allocate(struct firmware *firmware, uint64_t size_bytes, uint64_t alignment_bytes)
{
    struct firmware *parent = firmware->setup.parent;
    uint64_t *next =
        parent != NULL ? &parent->next_address : &firmware->setup.platform->next_address;
    uint64_t base = round_up(*next, alignment_bytes);

    *next = base + size_bytes;
    assert(parent == NULL || *next <= parent->window_base + parent->window_bytes);
    return base;
}

/* 0 if there is no such BAR. */
static uint64_t size_bar(struct firmware *firmware, enum link_end end, unsigned bar)
{
    if (!flitsim_has_block(firmware, end, REG_BLOCK(bar)))
        return 0;
    flitsim_field_write(firmware, end, bar, UINT64_MAX);
    return -(flitsim_field_read(firmware, end, bar) & ~BAR_FLAG_BITS);
}

static void number_buses(struct firmware *firmware, enum link_end end)
{
    unsigned secondary = firmware->setup.bus + (end == AT_DEVICE ? 1U : 0U);

    flitsim_field_write(firmware, end, BRIDGE_PRIMARY_BUS, firmware->ends[end].id >> 8);
    flitsim_field_write(firmware, end, BRIDGE_SECONDARY_BUS, secondary);
    flitsim_field_write(firmware, end, BRIDGE_SUBORDINATE_BUS, firmware->setup.last_bus);
}

void flitsim_enumerate_port(struct firmware *firmware)
{
    struct known_function *port = &firmware->ends[AT_PORT];

    flitsim_find_capabilities(firmware, AT_PORT);
    number_buses(firmware, AT_PORT);
    if (port->bar0 == 0) {
        uint64_t size_bytes = size_bar(firmware, AT_PORT, PCI_BAR0);

        if (size_bytes > 0 && flitsim_firmware_is_well(firmware))
            port->bar0 = allocate(firmware, size_bytes, size_bytes);
    }
    flitsim_field_write(firmware, AT_PORT, PCI_BAR0, port->bar0);
    flitsim_field_write(firmware, AT_PORT, PCI_MEMORY_ENABLE, 1);
    flitsim_find_in_bars(firmware, AT_PORT);
}

/* The port's window holds BAR2, BAR0, a MEMBAR0 and test registers, each no larger than the one
 * before; and then what is reserved for the slots of a switch. */
static void plan_window(struct firmware *firmware)
{
    struct known_function *device = &firmware->ends[AT_DEVICE];
    uint64_t bar0_bytes = max_u64(size_bar(firmware, AT_DEVICE, PCI_BAR0), COMPONENT_SPACE_BYTES);
    uint64_t bar2_bytes = size_bar(firmware, AT_DEVICE, ENDPOINT_BAR2);
    uint64_t bar2_span_bytes = bar2_bytes > 0 ? max_u64(bar2_bytes, bar0_bytes) : 0;

    if (!flitsim_firmware_is_well(firmware))
        return;

    uint64_t own_bytes = round_up(
        bar2_span_bytes + bar0_bytes + COMPONENT_SPACE_BYTES + TEST_SPACE_BYTES, WINDOW_UNIT_BYTES);

    firmware->window_bytes = own_bytes + firmware->setup.reserved_bytes;
    firmware->window_base =
        allocate(firmware, firmware->window_bytes,
                 max_u64(max_u64(bar2_span_bytes, bar0_bytes), WINDOW_UNIT_BYTES));
    firmware->next_address = firmware->window_base + own_bytes;
    device->bar2 = bar2_bytes > 0 ? firmware->window_base : 0;
    device->bar0 = firmware->window_base + bar2_span_bytes;
    device->membar0 = device->bar0 + bar0_bytes;
    device->test_base = device->membar0 + COMPONENT_SPACE_BYTES;
}

static void open_window(struct firmware *firmware, enum link_end end, uint64_t size_bytes)
{
    uint64_t limit = firmware->window_base + firmware->window_bytes - 1;
    uint64_t base = limit + 1 - size_bytes;

    flitsim_field_write(firmware, end, BRIDGE_BASE_LOW, (uint32_t)base / WINDOW_UNIT_BYTES);
    flitsim_field_write(firmware, end, BRIDGE_BASE_HIGH, base >> 32);
    flitsim_field_write(firmware, end, BRIDGE_LIMIT_LOW, (uint32_t)limit / WINDOW_UNIT_BYTES);
    flitsim_field_write(firmware, end, BRIDGE_LIMIT_HIGH, limit >> 32);
}

/* The first memory read that the device sees is one of its RCRB, from which it learns where that is
 * (CXL 2.0 section 9.11.3). */
static void map_rcrbs(struct firmware *firmware)
{
    struct known_function *port = &firmware->ends[AT_PORT];

    if (port->rcrb == 0) {
        port->membar0 =
            allocate(firmware, COMPONENT_SPACE_BYTES + 2 * RCRB_BYTES, COMPONENT_SPACE_BYTES);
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
    struct known_function *device = &firmware->ends[AT_DEVICE];

    flitsim_find_capabilities(firmware, AT_DEVICE);

    uint64_t type = flitsim_field_read(firmware, AT_DEVICE, PCIE_TYPE);

    firmware->restricted = type == PCIE_INTEGRATED;
    if (type == PCIE_UPSTREAM_PORT) {
        device->blocks[REGS_BRIDGE] = device->blocks[REGS_ENDPOINT];
        device->blocks[REGS_ENDPOINT].space = BLOCK_ABSENT;
    }
    if (firmware->window_bytes == 0)
        plan_window(firmware);
    if (!flitsim_firmware_is_well(firmware))
        return;
    open_window(firmware, AT_PORT, firmware->window_bytes);
    if (firmware->restricted)
        map_rcrbs(firmware);
    flitsim_field_write(firmware, AT_DEVICE, PCI_BAR0, device->bar0);
    if (flitsim_holds_switch(firmware)) {
        number_buses(firmware, AT_DEVICE);
        open_window(firmware, AT_DEVICE, firmware->setup.reserved_bytes);
    } else {
        flitsim_field_write(firmware, AT_DEVICE, ENDPOINT_BAR2, device->bar2);
    }
    flitsim_field_write(firmware, AT_DEVICE, PCI_MEMORY_ENABLE, 1);
    flitsim_find_in_bars(firmware, AT_DEVICE);
}
