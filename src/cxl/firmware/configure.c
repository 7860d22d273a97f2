/* What the firmware switches on, in a root port and in its device. */
#include "cxl/firmware/internal.h"

#define USED_VECTORS (MAILBOX_EVENT_VECTOR + 1)
#define COMMIT_TIMEOUT_PS (10 * MS)
#define RANGE_ACTIVE_TIMEOUT_PS SECOND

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

    write_both(firmware, PCIE_MAX_PAYLOAD, least_of_both(firmware, PCIE_MOST_PAYLOAD));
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
    flitsim_field_write(firmware, end, AER_UE_MASK_INTERNAL, 0);
    flitsim_field_write(firmware, end, AER_CE_MASK_INTERNAL, 0);
    if (end == AT_PORT) {
        flitsim_field_write(firmware, end, BRIDGE_SERR_ENABLE, 1);
        flitsim_field_write(firmware, end, AER_ROOT_REPORTING, classes);
    }
    if (flitsim_has_block(firmware, end, REGS_RAS)) {
        flitsim_field_write(firmware, end, RAS_UE_MASK, 0);
        flitsim_field_write(firmware, end, RAS_CE_MASK, 0);
    }
}

/* A message's data is its vector. */
static void configure_interrupts(struct firmware *firmware)
{
    for (unsigned vector = 0; vector < USED_VECTORS; vector++) {
        flitsim_field_write(firmware, AT_DEVICE, flitsim_reg_copy(VECTOR_DW_ADDRESS, vector),
                            firmware->setup.platform->interrupt_address / DW_BYTES);
        flitsim_field_write(firmware, AT_DEVICE, flitsim_reg_copy(VECTOR_DATA, vector), vector);
        flitsim_field_write(firmware, AT_DEVICE, flitsim_reg_copy(VECTOR_MASK, vector), 0);
    }
    flitsim_field_write(firmware, AT_DEVICE, PCI_INTX_DISABLE, 1);
    flitsim_field_write(firmware, AT_DEVICE, MSIX_ENABLE, 1);
    if (flitsim_has_block(firmware, AT_DEVICE, REGS_MBOX))
        flitsim_field_write(firmware, AT_DEVICE, MBOX_BACKGROUND_INTERRUPT, 1);
}

/* CXL.mem */

/* The host interleaves before its root ports, so each of them has one way. */
static bool commit_decoder(struct firmware *firmware, enum link_end end)
{
    const struct decoder *region = &firmware->setup.region;
    uint64_t units =
        round_up(region->size_bytes, DECODER_ALIGNMENT_BYTES) / DECODER_ALIGNMENT_BYTES;

    if (flitsim_field_read(firmware, end, HDM_COMMITTED))
        return true;
    flitsim_field_write(firmware, end, HDM_COMMIT, 0);
    flitsim_field_write(firmware, end, HDM_BASE, region->base / DECODER_ALIGNMENT_BYTES);
    flitsim_field_write(firmware, end, HDM_SIZE, units);
    flitsim_field_write(firmware, end, HDM_GRANULARITY, region->granule_shift - 8);
    flitsim_field_write(firmware, end, HDM_WAYS,
                        end == AT_PORT ? 0 : flitsim_hdm_ways_code(region->ways));
    flitsim_field_write(firmware, end, HDM_TARGETS,
                        end == AT_PORT ? flitsim_field_read(firmware, end, PCIE_PORT_NUMBER) : 0);
    flitsim_field_write(firmware, end, HDM_HOST_ONLY,
                        !flitsim_field_read(firmware, AT_DEVICE, CXLDEV_HAS_CACHE));
    flitsim_field_write(firmware, end, HDM_ENABLE, 1);
    flitsim_field_write(firmware, end, HDM_COMMIT, 1);
    return flitsim_field_poll(firmware, end, HDM_COMMITTED, 1, COMMIT_TIMEOUT_PS);
}

/* From the device up, so that the host sends nothing before the device can serve it. */
static bool configure_memory(struct firmware *firmware)
{
    uint64_t base = firmware->setup.region.base;

    if (!flitsim_field_poll(firmware, AT_DEVICE, CXLDEV_RANGE_ACTIVE, 1, RANGE_ACTIVE_TIMEOUT_PS))
        return false;
    flitsim_field_write(firmware, AT_DEVICE, CXLDEV_BASE_HIGH, base >> 32);
    flitsim_field_write(firmware, AT_DEVICE, CXLDEV_BASE_LOW,
                        (uint32_t)base / DECODER_ALIGNMENT_BYTES);
    if (flitsim_has_block(firmware, AT_DEVICE, REGS_HDM) && !commit_decoder(firmware, AT_DEVICE))
        return false;
    flitsim_field_write(firmware, AT_DEVICE, CXLDEV_MEM_ENABLE, 1);
    return flitsim_firmware_is_well(firmware) && commit_decoder(firmware, AT_PORT);
}

void flitsim_firmware_take_offline(struct firmware *firmware)
{
    if (flitsim_has_block(firmware, AT_PORT, REGS_HDM))
        flitsim_field_write(firmware, AT_PORT, HDM_COMMIT, 0);
}

static void configure_flush(struct firmware *firmware)
{
    struct gpf_time timeout = flitsim_gpf_time(firmware->setup.gpf_timeout_ps);

    flitsim_field_write(firmware, AT_PORT, PORTGPF_PHASE1_BASE, timeout.base);
    flitsim_field_write(firmware, AT_PORT, PORTGPF_PHASE1_SCALE, timeout.scale);
    flitsim_field_write(firmware, AT_PORT, PORTGPF_PHASE2_BASE, timeout.base);
    flitsim_field_write(firmware, AT_PORT, PORTGPF_PHASE2_SCALE, timeout.scale);
}

static bool configure_cxl(struct firmware *firmware)
{
    uint64_t mode = flitsim_has_block(firmware, AT_PORT, REGS_FLEXBUS)
                        ? flitsim_field_read(firmware, AT_PORT, FLEXBUS_MODE)
                        : 0;

    if (!(mode & FLEX_IO))
        return true;
    flitsim_field_write(firmware, AT_PORT, CXLPORT_UNMASK_RESET, 1);
    flitsim_field_write(firmware, AT_PORT, CXLPORT_UNMASK_DISABLE, 1);
    flitsim_field_write(firmware, AT_PORT, CXLPORT_VIRAL_ENABLE, 1);
    flitsim_field_write(firmware, AT_DEVICE, CXLDEV_VIRAL_ENABLE, 1);
    if (flitsim_has_block(firmware, AT_PORT, REGS_PORTGPF))
        configure_flush(firmware);
    write_both(firmware, ARBMUX_IO_WEIGHT, firmware->setup.io_weight);
    write_both(firmware, ARBMUX_CACHEMEM_WEIGHT, firmware->setup.cachemem_weight);
    if ((mode & FLEX_MEM) && firmware->setup.region.size_bytes > 0 && !configure_memory(firmware))
        return false;
    if (mode & FLEX_CACHE) {
        flitsim_field_write(firmware, AT_PORT, SECURITY_TRUST, firmware->setup.trust_level);
        flitsim_field_write(firmware, AT_DEVICE, CXLDEV_DISABLE_CACHING, 0);
        flitsim_field_write(firmware, AT_DEVICE, CXLDEV_CACHE_ENABLE, 1);
    }
    return true;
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

bool flitsim_firmware_configure(struct firmware *firmware)
{
    firmware->result = IO_DONE;
    flitsim_enumerate_port(firmware);
    firmware->configured = flitsim_io_is_active(firmware->transactor) && configure_device(firmware);
    if (firmware->configured && firmware->handlers.configured != NULL)
        firmware->handlers.configured(firmware->handlers.software);
    return firmware->configured;
}
