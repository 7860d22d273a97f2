/* The firmware's life: whose turn it is, and what it does when news comes. */
#include "cxl/firmware/internal.h"

/* Root ports that boot at once. More would take more stacks, and fall out of our own caches. */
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

    while (flitsim_io_is_active(firmware->transactor) != active)
        if (!flitsim_task_wait(firmware->task, &firmware->news, until_ps))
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
    struct platform *platform = context;

    while (!flitsim_fifo_empty(&platform->unbooted))
        welcome_device(task, FIFO_POP(&platform->unbooted, struct firmware));
    platform->booting--;
}

static void welcome_soon(struct firmware *firmware)
{
    struct platform *platform = firmware->setup.platform;

    firmware->welcoming = true;
    if (firmware->window_bytes > 0) {
        flitsim_task_start(platform->tasks, welcome_device, firmware);
        return;
    }
    flitsim_fifo_push(&platform->unbooted, &firmware->node);
    if (platform->booting < MOST_BOOTING) {
        platform->booting++;
        flitsim_task_start(platform->tasks, boot_devices, platform);
    }
}

static void link_changed(struct io_service *service, bool active)
{
    struct firmware *firmware = CONTAINER_OF(service, struct firmware, service);

    firmware->configured = false;
    flitsim_beacon_light(&firmware->news);
    if (!active) {
        firmware->result = IO_NO_LINK;
        flitsim_firmware_take_offline(firmware);
    } else if (!firmware->welcoming) {
        welcome_soon(firmware);
    }
}

static void hear_interrupt(void *software, uint32_t data)
{
    struct firmware *firmware = software;
    unsigned vector = data % MSIX_VECTORS;

    firmware->interrupts[vector]++;
    flitsim_beacon_light(&firmware->news);
    if (firmware->handlers.interrupt != NULL)
        firmware->handlers.interrupt(firmware->handlers.software, vector);
}

static void hear_error(void *software, enum error_class class, uint16_t source)
{
    struct firmware *firmware = software;

    flitsim_beacon_light(&firmware->news);
    if (firmware->handlers.error != NULL)
        firmware->handlers.error(firmware->handlers.software, class, source);
}

struct firmware *flitsim_firmware_new(const struct firmware_setup *setup)
{
    struct transactor *transactor = setup->root->setup.transactor;
    struct firmware *firmware = ARENA_NEW(&transactor->sim->arena, struct firmware);

    if (firmware == NULL)
        return NULL;
    firmware->setup = *setup;
    firmware->transactor = transactor;
    firmware->service.link_changed = link_changed;
    firmware->ends[AT_PORT].id = setup->root->setup.id;
    flitsim_io_add_service(transactor, &firmware->service);
    setup->root->listener = (struct root_listener){ firmware, hear_interrupt, hear_error };
    flitsim_enumerate_port(firmware);
    return firmware;
}
