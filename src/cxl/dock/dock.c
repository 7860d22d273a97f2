/* The life of a dock: what it takes over, what it tells the user's code, and when it wakes that. */
#include "cxl/dock/internal.h"

/* Waking */

static void stir(void *part)
{
    struct dock *dock = part;

    dock->stirred_ps = flitsim_now(dock->sim);
    if (dock->is_started)
        flitsim_timer_set_by(&dock->sim->clock, &dock->wake, dock->stirred_ps);
}

static void guard(const struct dock *dock, bool is_in_hook)
{
    const struct dock_driver *driver = &dock->setup.driver;

    dock->setup.device->is_in_hook = is_in_hook;
    if (driver->guard != NULL)
        driver->guard(driver->owner, is_in_hook);
}

static void call(struct dock *dock)
{
    flitsim_device *device = dock->setup.device;
    const struct dock_driver *driver = &dock->setup.driver;
    struct clock *clock = &dock->sim->clock;
    uint64_t now_ps = clock->now_ps - dock->sim->zero_ps;
    uint64_t next_ps = NEVER;

    if (device->hooks.wake != NULL) {
        guard(dock, true);
        next_ps = device->hooks.wake(device->hooks.context, device, now_ps);
        guard(dock, false);
    } else if (driver->wake != NULL) {
        next_ps = driver->wake(driver->owner, dock, now_ps);
    }
    if (next_ps > MAX_TIME_PS)
        flitsim_timer_cancel(clock, &dock->alarm);
    else
        flitsim_timer_set(clock, &dock->alarm,
                          dock->sim->zero_ps + (next_ps > now_ps ? next_ps : now_ps + NS));
    flitsim_dock_watch(dock);
}

static void wake(struct timer *timer)
{
    call(CONTAINER_OF(timer, struct dock, wake));
}

/* A device with a clock that never stops would otherwise keep the run going for ever. */
static void ring(struct timer *timer)
{
    struct dock *dock = CONTAINER_OF(timer, struct dock, alarm);

    if (flitsim_dock_is_busy(dock) ||
        flitsim_now(dock->sim) - dock->progress_ps <= dock->setup.config.timeout_ps)
        call(dock);
}

bool flitsim_dock_is_busy(const struct dock *dock)
{
    return flitsim_now(dock->sim) - dock->stirred_ps < LINGER_PS || flitsim_dock_is_awaited(dock);
}

/* Notices */

static bool is_of_link(const struct flitsim_notice *notice)
{
    return notice->kind == FLITSIM_NOTICE_POWER_ON || notice->kind == FLITSIM_NOTICE_LINK_DOWN ||
           notice->kind == FLITSIM_NOTICE_RETRAINED;
}

static void tell(struct dock *dock, const struct flitsim_notice *notice)
{
    struct queued_notice *queued = flitsim_pool_take(&dock->notice_pool);

    if (queued == NULL) {
        flitsim_halt_memory(dock->sim);
        return;
    }
    queued->notice = *notice;
    flitsim_fifo_push(&dock->notices, &queued->node);
    dock->link_notices += is_of_link(notice);
    stir(dock);
}

/* Of the boot, the device hears only how it has ended. */
static void tell_of_link(struct dock *dock, enum flitsim_notice_kind kind)
{
    if (dock->is_started)
        tell(dock, &(struct flitsim_notice){ .kind = kind });
}

bool flitsim_dock_notice(struct dock *dock, struct flitsim_notice *out)
{
    if (flitsim_fifo_empty(&dock->notices))
        return false;

    struct queued_notice *queued = FIFO_POP(&dock->notices, struct queued_notice);

    *out = queued->notice;
    dock->link_notices -= is_of_link(out);
    flitsim_pool_give(&dock->notice_pool, queued);
    flitsim_dock_progress(dock);
    return true;
}

/* Its memory */

static uint64_t capacity_of(const struct dock *dock)
{
    return dock->setup.controls->function->setup.memory.capacity_bytes;
}

/* NULL for a Type 1 device. */
static struct store *store_of(const struct dock *dock)
{
    struct type2_memory *memory = flitsim_dock_type2(dock);

    if (dock->setup.type3 != NULL)
        return &dock->setup.type3->store;
    return memory != NULL ? &memory->store : NULL;
}

static void erased(struct store_witness *witness, const struct line_set *lines)
{
    struct dock *dock = CONTAINER_OF(witness, struct dock, witness);
    uint64_t left_bytes = capacity_of(dock) - min_u64(lines->base, capacity_of(dock));
    struct flitsim_notice notice = { .kind = FLITSIM_NOTICE_ERASE,
                                     .address = lines->base,
                                     .size_bytes = min_u64(lines->size_bytes, left_bytes) };

    if (notice.size_bytes > 0)
        tell(dock, &notice);
}

/* A mailbox counts capacity in whole units, and so may name a line that the device lacks. */
static void replaced(struct store_witness *witness, uint64_t address)
{
    struct dock *dock = CONTAINER_OF(witness, struct dock, witness);
    struct flitsim_notice notice = { .address = address, .size_bytes = LINE_BYTES };
    unsigned marks = flitsim_store_read(store_of(dock), address, notice.data);

    notice.kind = marks & MARK_POISON ? FLITSIM_NOTICE_POISON : FLITSIM_NOTICE_REPLACE;
    if (address < capacity_of(dock))
        tell(dock, &notice);
}

bool flitsim_dock_decode(const struct dock *dock, uint64_t address, uint64_t *offset)
{
    const struct type2_memory *memory = flitsim_dock_type2(dock);

    if (dock->setup.type3 != NULL)
        return flitsim_type3_decode(dock->setup.type3, address, offset);
    if (memory == NULL || memory->own.closed ||
        !flitsim_decoder_claims(&memory->own.decoder, address))
        return false;
    *offset = flitsim_decoder_offset(&memory->own.decoder, address);
    return true;
}

/* Its cache */

static void write_back(struct foreign_cache *cache, enum write_back_cause cause, struct join *join)
{
    struct dock *dock = CONTAINER_OF(cache, struct dock, cache);

    if (!dock->is_started || dock->port->closed)
        return;
    flitsim_join_add_job(join);
    dock->write_backs[cause] = join;
    tell(dock, &(struct flitsim_notice){ .kind = FLITSIM_NOTICE_WRITE_BACK });
}

void flitsim_dock_end_write_backs(struct dock *dock)
{
    for (size_t cause = 0; cause < WRITE_BACK_CAUSES; cause++) {
        if (dock->write_backs[cause] != NULL)
            flitsim_join_end_job(dock->write_backs[cause]);
        dock->write_backs[cause] = NULL;
    }
}

/* Its registers */

static bool overlay_access(struct register_overlay *overlay, enum reg_space space, unsigned offset,
                           unsigned enables, uint32_t *value)
{
    static const uint32_t spaces[] = { [SPACE_CONFIG] = FLITSIM_SPACE_CONFIG,
                                       [SPACE_RCRB] = FLITSIM_SPACE_RCRB,
                                       [SPACE_COMPONENT] = FLITSIM_SPACE_BAR0,
                                       [SPACE_BAR0] = FLITSIM_SPACE_BAR0 };
    struct dock *dock = CONTAINER_OF(overlay, struct dock, overlay);
    flitsim_device *device = dock->setup.device;
    bool is_taken = false;

    assert(space < COUNT_OF(spaces));

    struct flitsim_register_access access = { spaces[space], offset, enables, *value };

    if (device->hooks.access != NULL) {
        guard(dock, true);
        is_taken = device->hooks.access(device->hooks.context, &access);
        guard(dock, false);
    }
    if (enables != 0)
        stir(dock); /* it may be a doorbell, or let the cache work */
    if (is_taken)
        *value = access.value;
    return is_taken;
}

static void went_viral(struct register_overlay *overlay)
{
    struct dock *dock = CONTAINER_OF(overlay, struct dock, overlay);
    const struct type3 *type3 = dock->setup.type3;
    uint64_t persistent_from =
        min_u64(type3 != NULL ? type3->memdev.volatile_bytes : UINT64_MAX, capacity_of(dock));

    tell(dock, &(struct flitsim_notice){ .kind = FLITSIM_NOTICE_VIRAL,
                                         .address = persistent_from,
                                         .size_bytes = capacity_of(dock) - persistent_from });
}

/* Its link */

static void receive(void *part, struct parcel *parcel)
{
    struct dock *dock = part;
    uint64_t now_ps = flitsim_now(dock->sim);

    if (dock->setup.type3 == NULL)
        flitsim_accelerator_note_poison(dock->port, &parcel->message);
    if (dock->raw != NULL) {
        flitsim_account_enter(dock, parcel, now_ps + dock->port->link->latency_ps);
        flitsim_fabric_free_parcel(dock->port->fabric, parcel);
    } else {
        parcel->due_ps = now_ps;
        flitsim_fifo_push(&dock->inbox[parcel->message.channel], &parcel->node);
        stir(dock);
    }
}

static void sent(void *part)
{
    struct dock *dock = part;

    dock->port->report_sent = flitsim_dock_is_full(dock);
    stir(dock);
}

static void retrained(void *part)
{
    tell_of_link(part, FLITSIM_NOTICE_RETRAINED);
}

static void link_changed(void *part, bool up)
{
    struct dock *dock = part;

    tell_of_link(dock, up ? FLITSIM_NOTICE_LINK_UP : FLITSIM_NOTICE_LINK_DOWN);
    if (up)
        return;
    for (struct fifo *inbox = dock->inbox; inbox < dock->inbox + COUNT_OF(dock->inbox); inbox++)
        while (!flitsim_fifo_empty(inbox))
            flitsim_fabric_free_parcel(dock->port->fabric, FIFO_POP(inbox, struct parcel));
    flitsim_account_clear(&dock->account);
    flitsim_dock_end_write_backs(dock);
}

/* Building */

void flitsim_dock_start(struct dock *dock)
{
    dock->is_started = true;
    dock->progress_ps = flitsim_now(dock->sim);
    if (dock->port->link->trained && !dock->port->closed)
        tell_of_link(dock, FLITSIM_NOTICE_LINK_UP);
    if (dock->raw != NULL)
        flitsim_raw_end_start(dock->raw);
    stir(dock);
}

static void unplug(void *dock)
{
    ((struct dock *)dock)->setup.device->dock = NULL;
}

static void take_over(struct dock *dock)
{
    struct device_controls *controls = dock->setup.controls;

    dock->port->user = (struct port_user){ .part = dock,
                                           .name = dock->port->user.name,
                                           .receive = receive,
                                           .sent = sent,
                                           .link_changed = link_changed };
    dock->witness = (struct store_witness){ erased, replaced };
    if (store_of(dock) != NULL)
        store_of(dock)->witness = &dock->witness;
    dock->overlay = (struct register_overlay){ overlay_access, went_viral };
    controls->function->overlay = &dock->overlay;
    controls->function->hooks.govern_test = NULL;
    dock->cache.write_back = write_back;
    controls->foreign_cache = &dock->cache;
}

struct dock *flitsim_dock_new(const struct dock_setup *setup)
{
    struct port *port = setup->controls->function->setup.port;
    struct arena *arena = &port->sim->arena;
    struct dock *dock = ARENA_NEW(arena, struct dock);

    if (dock == NULL)
        return NULL;
    *dock = (struct dock){
        .setup = *setup,
        .sim = port->sim,
        .port = port,
        .notice_pool = POOL_OF(struct queued_notice, arena),
        .wake = flitsim_timer(wake),
        .alarm = flitsim_timer(ring),
        .watchdog = flitsim_timer(flitsim_dock_time_out),
    };
    if (setup->config.level == LEVEL_FLITS)
        dock->raw = flitsim_raw_end_new(port, (struct raw_owner){ dock, stir, retrained });
    if ((setup->config.level == LEVEL_FLITS && dock->raw == NULL) || !flitsim_account_init(dock) ||
        !flitsim_arena_defer(arena, unplug, dock))
        return NULL;
    setup->device->dock = dock;
    setup->device->has_been_plugged = true;
    take_over(dock);
    tell(dock, &(struct flitsim_notice){ .kind = FLITSIM_NOTICE_POWER_ON,
                                         .size_bytes = capacity_of(dock) });
    return dock;
}
