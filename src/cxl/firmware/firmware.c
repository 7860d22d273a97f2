/* The firmware's life: whose turn it is, and what it does when news comes. */
#include "cxl/firmware/internal.h"

#define MOST_BOOTING 16U

void flitsim_firmware_enter(struct firmware *firmware, struct task *task)
{
    while (firmware->task != NULL)
        (void)flitsim_task_wait(task, &firmware->left, NEVER);
    firmware->task = task;
    firmware->result = IO_DONE;
}

void flitsim_firmware_leave(struct firmware *firmware)
{
    firmware->task = NULL;
    flitsim_beacon_light(&firmware->left);
}

bool flitsim_firmware_await_link(struct firmware *firmware, bool active, uint64_t timeout_ps)
{
    uint64_t now_ps = flitsim_now(firmware->transactor->sim);
    uint64_t until_ps = timeout_ps == NEVER ? NEVER : now_ps + timeout_ps;

    while (firmware->link_active != active)
        if ((flitsim_is_behind_switch(firmware) && !firmware->port_is_ready) ||
            !flitsim_task_wait(firmware->task, &firmware->news, until_ps))
            return false;
    return true;
}

/* Whoever reset the link may have configured the device already. */
static void welcome_device(struct task *task, void *context)
{
    struct firmware *firmware = context;

    flitsim_firmware_enter(firmware, task);
    firmware->welcoming = false;
    if (!firmware->configured)
        (void)flitsim_firmware_configure(firmware);
    flitsim_firmware_leave(firmware);
}

static void boot_devices(struct task *task, void *context)
{
    struct boot_queue *boot = context;

    while (!flitsim_fifo_empty(&boot->waiting))
        welcome_device(task, FIFO_POP(&boot->waiting, struct firmware));
    boot->tasks--;
}

static void welcome_soon(struct firmware *firmware)
{
    struct platform *platform = firmware->setup.platform;

    if (firmware->welcoming)
        return;
    firmware->welcoming = true;
    if (platform->boot->is_over) {
        flitsim_task_start(platform->tasks, welcome_device, firmware);
        return;
    }
    flitsim_fifo_push(&platform->boot->waiting, &firmware->node);
    if (platform->boot->tasks < MOST_BOOTING) {
        platform->boot->tasks++;
        flitsim_task_start(platform->tasks, boot_devices, platform->boot);
    }
}

void flitsim_firmware_welcome_slots(struct firmware *firmware)
{
    for (struct firmware *slot = firmware->next; slot != NULL; slot = slot->next)
        if (slot->setup.parent == firmware)
            welcome_soon(slot);
}

static void note_link(struct firmware *firmware, bool active)
{
    const struct slot_listener *listener = &firmware->setup.listener;

    firmware->link_active = active;
    firmware->configured = false;
    flitsim_beacon_light(&firmware->news);
    if (!active) {
        firmware->result = IO_NO_LINK;
        flitsim_firmware_take_offline(firmware);
    }
    if (flitsim_is_behind_switch(firmware))
        listener->link_changed(listener->context, active);
}

static bool is_below(const struct firmware *slot, const struct firmware *other)
{
    while (slot != NULL && slot != other)
        slot = slot->setup.parent;
    return slot != NULL;
}

/* A switch that has lost its link has reset its ports. */
void flitsim_firmware_link_changed(struct firmware *firmware, bool active)
{
    note_link(firmware, active);
    if (active) {
        welcome_soon(firmware);
        return;
    }
    for (struct firmware *slot = firmware->next; slot != NULL; slot = slot->next) {
        if (is_below(slot, firmware)) {
            slot->port_is_ready = false;
            note_link(slot, false);
        }
    }
}

/* What the root port hears */

static void link_changed(struct io_service *service, bool active)
{
    flitsim_firmware_link_changed(CONTAINER_OF(service, struct firmware, service), active);
}

static void hear_interrupt(void *software, uint64_t address, uint32_t data)
{
    struct firmware *firmware = software;
    unsigned vector = data % MSIX_VECTORS;

    (void)address;
    while (firmware->ordinal != data / INTERRUPTS_PER_SLOT && firmware->next != NULL)
        firmware = firmware->next;
    if (flitsim_is_behind_switch(firmware) && (data & INTERRUPT_OF_PORT)) {
        flitsim_hear_slot(firmware);
        return;
    }
    firmware->interrupts[vector]++;
    flitsim_beacon_light(&firmware->news);
    if (firmware->handlers.interrupt != NULL)
        firmware->handlers.interrupt(firmware->handlers.software, vector);
}

static void hear_error(void *software, enum error_class class, uint16_t source)
{
    struct firmware *firmware = software;

    for (struct firmware *slot = firmware->next; slot != NULL; slot = slot->next)
        if (source == slot->ends[AT_PORT].id || source == slot->ends[AT_DEVICE].id)
            firmware = slot;
    flitsim_beacon_light(&firmware->news);
    if (firmware->handlers.error != NULL)
        firmware->handlers.error(firmware->handlers.software, class, source);
}

/* Building */

static void join_hierarchy(struct firmware *firmware)
{
    struct firmware *last = firmware->setup.parent;

    while (last->next != NULL)
        last = last->next;
    last->next = firmware;
    firmware->top = last->top;
    firmware->ordinal = last->ordinal + 1;
}

struct firmware *flitsim_firmware_new(const struct firmware_setup *setup)
{
    struct transactor *transactor = setup->root->setup.transactor;
    struct firmware *firmware = ARENA_NEW(&transactor->sim->arena, struct firmware);

    if (firmware == NULL)
        return NULL;
    firmware->setup = *setup;
    firmware->transactor = transactor;
    firmware->ends[AT_PORT].id = setup->port_id;
    firmware->ends[AT_DEVICE].id = flitsim_pci_id(setup->bus, 0, 0);
    firmware->top = firmware;
    if (flitsim_is_behind_switch(firmware))
        join_hierarchy(firmware);
    if (setup->platform->is_served)
        return firmware;
    if (flitsim_is_behind_switch(firmware)) {
        setup->port->listener =
            (struct port_listener){ .software = firmware, .link_lost = flitsim_hear_link_loss };
        return firmware;
    }
    firmware->service.link_changed = link_changed;
    flitsim_io_add_service(transactor, &firmware->service);
    setup->root->listener = (struct port_listener){ .software = firmware,
                                                    .interrupt = hear_interrupt,
                                                    .error = hear_error };
    flitsim_enumerate_port(firmware);
    return firmware;
}
