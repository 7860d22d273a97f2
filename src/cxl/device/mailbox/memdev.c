/* The life of a memory device: its status and clock, faults, and resets. */
#include "cxl/device/mailbox/internal.h"

void *flitsim_memdev_need(struct memdev *memdev, void *memory, size_t size_bytes)
{
    if (memory == NULL)
        memory = flitsim_arena_alloc(&memdev->sim->arena, 1, size_bytes);
    if (memory == NULL)
        flitsim_halt_memory(memdev->sim);
    return memory;
}

uint64_t flitsim_memdev_time_ns(const struct memdev *memdev)
{
    if (memdev->timestamp_set_ps == NEVER)
        return 0;
    return memdev->timestamp_ns + (flitsim_now(memdev->sim) - memdev->timestamp_set_ps) / NS;
}

enum return_code flitsim_get_timestamp(struct memdev *memdev, struct call *call)
{
    flitsim_payload_set(call->out, TIMESTAMP_NS, flitsim_memdev_time_ns(memdev));
    return RETURN_SUCCESS;
}

enum return_code flitsim_set_timestamp(struct memdev *memdev, struct call *call)
{
    memdev->timestamp_ns = flitsim_payload_get(call->in, TIMESTAMP_NS);
    memdev->timestamp_set_ps = flitsim_now(memdev->sim);
    return RETURN_SUCCESS;
}

void flitsim_memdev_fault(struct memdev *memdev, enum media_fault fault, uint64_t address)
{
    assert(address < memdev->capacity_bytes);
    if (fault == FAULT_CORRECTABLE)
        flitsim_count_corrected_error(memdev, flitsim_line_of(address));
    else
        flitsim_poison_line(memdev, flitsim_line_of(address),
                            fault == FAULT_POISON ? CAUSE_INJECTION : CAUSE_MEDIA_ERROR);
}

void flitsim_memdev_fail(struct memdev *memdev)
{
    memdev->health.fatal = true;
    flitsim_log_module_event(memdev, SEVERITY_FATAL, MODULE_DATA_PATH_ERROR);
}

void flitsim_memdev_go_viral(struct memdev *memdev)
{
    memdev->viral = true;
}

/* Whatever belongs to the driver that was talking to the device. */
static void reset_function(struct memdev *memdev)
{
    flitsim_background_abort(memdev);
    memdev->scan.has_results = false;
    memdev->near.has_result = false;
    memdev->poison.asked = (struct extent){ 0 };
    for (size_t i = 0; i < SEVERITY_COUNT; i++)
        memdev->logs[i].interrupts = false;
}

static void reset_controller(struct memdev *memdev)
{
    struct health *health = &memdev->health;

    *health = (struct health){ .dirty_shutdowns = health->dirty_shutdowns + health->dirty };
    memdev->timestamp_set_ps = NEVER;
    memdev->viral = false;
}

/* There is no auxiliary power to keep the logs. */
static void lose_power(struct memdev *memdev)
{
    for (size_t i = 0; i < SEVERITY_COUNT; i++)
        memdev->logs[i] = (struct record_log){ .records = memdev->logs[i].records };
    flitsim_memdev_repartition(memdev);
}

void flitsim_memdev_reset(struct memdev *memdev, enum memdev_reset reset)
{
    reset_function(memdev);
    if (reset >= MEMDEV_CXL_RESET)
        memset(memdev->health.thresholds, 0, sizeof(memdev->health.thresholds));
    if (reset >= MEMDEV_WARM_RESET)
        reset_controller(memdev);
    if (reset == MEMDEV_CXL_RESET_AND_CLEAR || reset == MEMDEV_COLD_RESET)
        flitsim_memdev_erase(memdev, 0, memdev->volatile_bytes);
    if (reset == MEMDEV_COLD_RESET)
        lose_power(memdev);
    if (reset >= MEMDEV_WARM_RESET)
        flitsim_reset_security(memdev, reset == MEMDEV_COLD_RESET);
}

static struct mailbox_status get_status(const struct mailbox *mailbox)
{
    const struct memdev *memdev = CONTAINER_OF(mailbox, struct memdev, mailbox);
    const struct background *background = &memdev->background;
    struct mailbox_status status = {
        .media_ready = true,
        .fatal = memdev->health.fatal,
        .running = background->pass != NULL,
        .opcode = background->opcode,
        .percent = (unsigned)(100 * background->lines_done / max_u64(background->extent.lines, 1)),
        .code = background->code,
    };

    for (unsigned i = 0; i < SEVERITY_COUNT; i++)
        status.logs_with_events |= (unsigned)(memdev->logs[i].count > 0) << i;
    return status;
}

static void take_reset(struct mailbox *mailbox, enum memdev_reset reset)
{
    flitsim_memdev_reset(CONTAINER_OF(mailbox, struct memdev, mailbox), reset);
}

static void take_viral(struct mailbox *mailbox)
{
    flitsim_memdev_go_viral(CONTAINER_OF(mailbox, struct memdev, mailbox));
}

static void take_capacity(struct memdev *memdev)
{
    const struct type3_config *config = memdev->config;

    memdev->capacity_bytes = round_up(config->capacity_bytes, CAPACITY_UNIT_BYTES);
    memdev->volatile_bytes = memdev->volatile_only_bytes =
        round_up(config->capacity_bytes - config->persistent_bytes, CAPACITY_UNIT_BYTES);
    memdev->partition_pending = false;
}

void flitsim_memdev_resize(struct memdev *memdev)
{
    flitsim_memdev_erase(memdev, 0, memdev->capacity_bytes);
    take_capacity(memdev);
}

void flitsim_memdev_init(struct memdev *memdev, const struct type3_config *config,
                         struct media *media, struct store *store)
{
    *memdev = (struct memdev){
        .locked_from = NOT_LOCKED,
        .mailbox = { .run = flitsim_memdev_run,
                     .status = get_status,
                     .reset = take_reset,
                     .go_viral = take_viral },
        .sim = media->sim,
        .config = config,
        .media = media,
        .store = store,
        .timestamp_set_ps = NEVER,
    };
    take_capacity(memdev);
    flitsim_background_init(memdev);
    flitsim_poison_at_boot(memdev);
}
