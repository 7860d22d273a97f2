/* The host's driver for the slot of a downstream port (PCIe 5.0 section 6.7). */
#include "cxl/firmware/internal.h"

#define SLOT_EVENTS (SLOT_BUTTON_PRESSED | SLOT_PRESENCE_CHANGED | SLOT_LINK_CHANGED)

void flitsim_hear_link_loss(void *software)
{
    struct firmware *firmware = software;

    firmware->link_losses++;
    if (firmware->link_active)
        flitsim_firmware_link_changed(firmware, false);
}

/* `losses` were counted before the status was read or cleared. After a later one the port may pass
 * nothing although its link is back, so it takes another look. */
static void welcome_link(struct firmware *firmware, bool is_active, uint64_t losses)
{
    if (firmware->link_losses != losses)
        flitsim_hear_slot(firmware);
    else if (is_active && !firmware->link_active)
        flitsim_firmware_link_changed(firmware, true);
}

void flitsim_watch_slot(struct firmware *firmware)
{
    uint64_t losses = firmware->link_losses;

    flitsim_aim_vectors(firmware, AT_PORT, 1);
    flitsim_field_write(firmware, AT_PORT, PCI_BUS_MASTER, 1);
    flitsim_field_write(firmware, AT_PORT, PCIE_SLOT_STATUS, SLOT_EVENTS);
    flitsim_field_write(firmware, AT_PORT, PCIE_SLOT_CONTROL,
                        flitsim_reg_mask(PCIE_SLOT_CONTROL, PCIE_WATCH_BUTTON) |
                            flitsim_reg_mask(PCIE_SLOT_CONTROL, PCIE_WATCH_PRESENCE) |
                            flitsim_reg_mask(PCIE_SLOT_CONTROL, PCIE_WATCH_LINK) |
                            flitsim_reg_mask(PCIE_SLOT_CONTROL, PCIE_SLOT_INTERRUPTS));

    bool is_active = flitsim_field_read(firmware, AT_PORT, PCIE_LINK_ACTIVE);

    firmware->port_is_ready = flitsim_firmware_is_well(firmware);
    if (firmware->port_is_ready)
        welcome_link(firmware, is_active, losses);
}

/* A link that was lost passes nothing until the status is cleared. */
static void look_at_slot(struct firmware *firmware, struct firmware *own)
{
    const struct slot_listener *listener = &firmware->setup.listener;
    uint64_t losses = firmware->link_losses;
    uint64_t events = flitsim_field_read(own, AT_PORT, PCIE_SLOT_STATUS) & SLOT_EVENTS;

    if (!flitsim_firmware_is_well(own))
        return;
    flitsim_field_write(own, AT_PORT, PCIE_SLOT_STATUS, events);
    if (events & SLOT_PRESENCE_CHANGED)
        flitsim_field_write(own, AT_PORT, PCIE_POWER_OFF, 0);

    bool is_active = flitsim_field_read(own, AT_PORT, PCIE_LINK_ACTIVE);

    if (!flitsim_firmware_is_well(own))
        return;
    welcome_link(firmware, is_active, losses);
    if (events & SLOT_BUTTON_PRESSED)
        listener->attention(listener->context);
}

/* Whoever has entered the firmware may be waiting for this, so it works on a copy. */
static void serve_slot(struct task *task, void *context)
{
    struct firmware *firmware = context;

    for (; firmware->slot_calls > 0; firmware->slot_calls--) {
        struct firmware own = *firmware;

        own.task = task;
        own.result = IO_DONE;
        own.answered = (struct beacon){ 0 };
        own.ends[AT_PORT].link_registers = own.ends[AT_PORT].blocks[REGS_PCIE];
        look_at_slot(firmware, &own);
    }
}

void flitsim_hear_slot(struct firmware *firmware)
{
    if (firmware->slot_calls++ == 0)
        flitsim_task_start(firmware->setup.platform->tasks, serve_slot, firmware);
}

void flitsim_firmware_eject(struct firmware *firmware)
{
    firmware->configured = false;
    flitsim_firmware_take_offline(firmware);
    flitsim_field_write(firmware, AT_PORT, PCIE_POWER_OFF, 1);
}
