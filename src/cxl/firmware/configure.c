/* What the firmware switches on, in a port and in its device. */
#include "cxl/firmware/internal.h"

#define USED_VECTORS (MAILBOX_EVENT_VECTOR + 1)

static void write_both(struct firmware *firmware, unsigned field, uint64_t value)
{
    flitsim_field_write(firmware, AT_PORT, field, value);
    flitsim_field_write(firmware, AT_DEVICE, field, value);
}

static uint64_t least_of_both(struct firmware *firmware, unsigned field)
{
    uint64_t at_port = flitsim_field_read(firmware, AT_PORT, field);

    return min_u64(at_port, flitsim_field_read(firmware, AT_DEVICE, field));
}

/* PCIe */

static void configure_transactions(struct firmware *firmware)
{
    bool wide_tags = least_of_both(firmware, PCIE_ECHOES_10_BIT_TAGS) &&
                     least_of_both(firmware, PCIE_HAS_10_BIT_TAGS);

    write_both(firmware, PCIE_MAX_PAYLOAD, log2_u64(firmware->setup.max_payload_bytes / 128));
    write_both(firmware, PCIE_8_BIT_TAGS, least_of_both(firmware, PCIE_HAS_8_BIT_TAGS));
    write_both(firmware, PCIE_10_BIT_TAGS, wide_tags);
    write_both(firmware, PCIE_RELAXED_ORDERING, 1);
    write_both(firmware, PCIE_NO_SNOOP, 1);
    write_both(firmware, PCIE_REQUESTS_ATOMICS, 1);
    flitsim_field_write(firmware, AT_DEVICE, PCIE_MAX_READ,
                        log2_u64(firmware->setup.max_read_bytes / 128));
    if (flitsim_has_block(firmware, AT_DEVICE, REGS_ATSCAP))
        flitsim_field_write(firmware, AT_DEVICE, ATSCAP_ENABLE, 1);
}

/* What the logs hold from before a reset stays there. */
static void configure_errors(struct firmware *firmware, enum link_end end)
{
    const unsigned classes = CLASS_CORRECTABLE | CLASS_NONFATAL | CLASS_FATAL;

    flitsim_field_write(firmware, end, PCIE_REPORTING, classes | CLASS_UNSUPPORTED);
    if (flitsim_has_block(firmware, end, REGS_AER)) {
        flitsim_field_write(firmware, end, AER_UE_MASK_INTERNAL, 0);
        flitsim_field_write(firmware, end, AER_CE_MASK_INTERNAL, 0);
    }
    if (flitsim_has_block(firmware, end, REGS_BRIDGE))
        flitsim_field_write(firmware, end, BRIDGE_SERR_ENABLE, 1);
    if (flitsim_is_local(firmware, end))
        flitsim_field_write(firmware, end, AER_ROOT_REPORTING, classes);
    if (flitsim_has_block(firmware, end, REGS_RAS)) {
        flitsim_field_write(firmware, end, RAS_UE_MASK, 0);
        flitsim_field_write(firmware, end, RAS_CE_MASK, 0);
    }
}

void flitsim_aim_vectors(struct firmware *firmware, enum link_end end, unsigned count)
{
    unsigned first =
        firmware->ordinal * INTERRUPTS_PER_SLOT + (end == AT_PORT ? INTERRUPT_OF_PORT : 0);

    for (unsigned vector = 0; vector < count; vector++) {
        flitsim_field_write(firmware, end, flitsim_reg_copy(VECTOR_DW_ADDRESS, vector),
                            firmware->setup.platform->interrupt_address / DW_BYTES);
        flitsim_field_write(firmware, end, flitsim_reg_copy(VECTOR_DATA, vector), first + vector);
        flitsim_field_write(firmware, end, flitsim_reg_copy(VECTOR_MASK, vector), 0);
    }
    flitsim_field_write(firmware, end, PCI_INTX_DISABLE, 1);
    flitsim_field_write(firmware, end, MSIX_ENABLE, 1);
}

static void configure_interrupts(struct firmware *firmware)
{
    if (flitsim_has_block(firmware, AT_DEVICE, REGS_MSIX))
        flitsim_aim_vectors(firmware, AT_DEVICE, USED_VECTORS);
    if (flitsim_has_block(firmware, AT_DEVICE, REGS_MBOX))
        flitsim_field_write(firmware, AT_DEVICE, MBOX_BACKGROUND_INTERRUPT, 1);
}

/* CXL */

static void configure_flush(struct firmware *firmware)
{
    struct gpf_time timeout = flitsim_gpf_time(firmware->setup.gpf_timeout_ps);

    flitsim_field_write(firmware, AT_PORT, PORTGPF_PHASE1_BASE, timeout.base);
    flitsim_field_write(firmware, AT_PORT, PORTGPF_PHASE1_SCALE, timeout.scale);
    flitsim_field_write(firmware, AT_PORT, PORTGPF_PHASE2_BASE, timeout.base);
    flitsim_field_write(firmware, AT_PORT, PORTGPF_PHASE2_SCALE, timeout.scale);
}

static bool configure_protocols(struct firmware *firmware)
{
    if (flitsim_holds_switch(firmware))
        return !(firmware->mode & FLEX_MEM) || flitsim_configure_routes(firmware);
    if ((firmware->mode & FLEX_MEM) && firmware->setup.region.size_bytes > 0 &&
        !flitsim_configure_memory(firmware))
        return false;
    if (firmware->mode & FLEX_CACHE) {
        flitsim_field_write(firmware->top, AT_PORT, SECURITY_TRUST, firmware->setup.trust_level);
        flitsim_field_write(firmware, AT_DEVICE, CXLDEV_DISABLE_CACHING, 0);
        flitsim_field_write(firmware, AT_DEVICE, CXLDEV_CACHE_ENABLE, 1);
    }
    return true;
}

static bool configure_cxl(struct firmware *firmware)
{
    unsigned mode = flitsim_has_block(firmware, AT_PORT, REGS_FLEXBUS)
                        ? (unsigned)flitsim_field_read(firmware, AT_PORT, FLEXBUS_MODE)
                        : 0;

    firmware->mode =
        flitsim_is_behind_switch(firmware) ? mode & firmware->setup.parent->mode : mode;
    if (!(mode & FLEX_IO))
        return true;
    flitsim_field_write(firmware, AT_PORT, CXLPORT_UNMASK_RESET, 1);
    flitsim_field_write(firmware, AT_PORT, CXLPORT_UNMASK_DISABLE, 1);
    flitsim_field_write(firmware, AT_PORT, CXLPORT_VIRAL_ENABLE, 1);
    flitsim_field_write(firmware, AT_DEVICE,
                        flitsim_holds_switch(firmware) ? CXLPORT_VIRAL_ENABLE : CXLDEV_VIRAL_ENABLE,
                        1);
    if (flitsim_has_block(firmware, AT_PORT, REGS_PORTGPF))
        configure_flush(firmware);
    write_both(firmware, ARBMUX_IO_WEIGHT, firmware->setup.io_weight);
    write_both(firmware, ARBMUX_CACHEMEM_WEIGHT, firmware->setup.cachemem_weight);
    return configure_protocols(firmware);
}

static bool configure_device(struct firmware *firmware)
{
    flitsim_enumerate_device(firmware);
    if (!flitsim_firmware_is_well(firmware))
        return false;
    configure_transactions(firmware);
    configure_errors(firmware, AT_PORT);
    configure_errors(firmware, AT_DEVICE);
    configure_interrupts(firmware);
    if (!configure_cxl(firmware))
        return false;
    write_both(firmware, PCIE_ASPM_L1, firmware->setup.aspm);
    write_both(firmware, PCI_BUS_MASTER, 1);
    return flitsim_firmware_is_well(firmware);
}

/* A downstream port keeps its settings while devices come and go. */
static bool prepare_port(struct firmware *firmware)
{
    if (!flitsim_is_behind_switch(firmware)) {
        flitsim_enumerate_port(firmware);
        return true;
    }
    if (!firmware->port_is_ready && firmware->setup.parent->configured) {
        flitsim_enumerate_port(firmware);
        if (flitsim_firmware_is_well(firmware))
            flitsim_watch_slot(firmware);
    }
    return firmware->port_is_ready;
}

bool flitsim_firmware_configure(struct firmware *firmware)
{
    const struct slot_listener *listener = &firmware->setup.listener;

    firmware->result = IO_DONE;
    firmware->configured =
        prepare_port(firmware) && firmware->link_active && configure_device(firmware);
    if (!firmware->configured)
        return false;
    if (flitsim_is_behind_switch(firmware))
        listener->set_online(listener->context, true);
    flitsim_firmware_welcome_slots(firmware);
    if (firmware->handlers.configured != NULL)
        firmware->handlers.configured(firmware->handlers.software);
    return true;
}
