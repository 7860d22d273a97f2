#include "cxl/host/page_table.h"

#include <inttypes.h>

/* NULL if there is none. */
static struct address_space *space_of(const struct page_table *table, uint64_t address)
{
    struct address_space *space = table->spaces;

    while (space != NULL && (address ^ space->base) >> SPACE_SHIFT != 0)
        space = space->next;
    return space;
}

/* Answering */

/* It is a property of the frame, as a memory type is. */
static bool is_io_only(const struct address_space *space, uint64_t frame)
{
    struct random draw = { flitsim_mix(space->table->sim->seed) + frame };

    return flitsim_random_unit(&draw) < space->io_only_share;
}

static struct ats_page translate(struct address_space *space, uint64_t page)
{
    struct ats_page frame = { .shift = space->page_shift, .flags = ATS_READ | ATS_WRITE };
    uint64_t *entry = flitsim_map_put(&space->frames, page);

    if (entry != NULL) {
        if (*entry == 0)
            *entry = page - space->base + 1;
        frame.address = *entry - 1;
        if (!is_io_only(space, frame.address))
            return frame;
        frame.flags |= ATS_IO_ONLY;
        entry = flitsim_map_put(&space->io_frames, frame.address);
    }
    if (entry != NULL)
        *entry = 1;
    else
        flitsim_halt_memory(space->table->sim);
    return frame;
}

/* Until an answer goes, its `serial` is the address that was asked about. */
static void answer(struct page_table *table, struct io_parcel *parcel)
{
    struct trade *trade = &table->trade;
    struct address_space *space = space_of(table, parcel->serial);
    struct ats_page frame = { .shift = ATS_LEAST_PAGE_SHIFT };

    if (flitsim_io_is_stale(table->setup.transactor->port, parcel)) {
        flitsim_io_parcel_free(table->setup.transactor->port, parcel);
        return;
    }
    if (space != NULL) {
        uint64_t page = parcel->serial & ~flitsim_ones(space->page_shift);

        if (trade->space == space && (page == trade->pages[0] || page == trade->pages[1])) {
            flitsim_fifo_push(&trade->questions, &parcel->node);
            return;
        }
        frame = translate(space, page);
    }
    flitsim_ats_pack(frame, parcel->tlp.payload);
    flitsim_io_post(table->setup.transactor, parcel, flitsim_now(table->sim));
}

static void end_walks(struct timer *timer)
{
    struct page_table *table = CONTAINER_OF(timer, struct page_table, timer);

    while (!flitsim_fifo_empty(&table->walks)) {
        uint64_t due_ps = FIFO_HEAD(&table->walks, struct io_parcel)->ready_ps;

        if (due_ps > flitsim_now(table->sim)) {
            flitsim_timer_set(&table->sim->clock, timer, due_ps);
            return;
        }
        answer(table, FIFO_POP(&table->walks, struct io_parcel));
    }
}

/* The request gives its credit back at once. One that held it while its page moved could block the
 * very reads that the move waits for. */
static void begin_walk(struct page_table *table, const struct tlp_header *request)
{
    struct io_parcel *parcel =
        flitsim_io_parcel_new(table->setup.transactor->port,
                              flitsim_tlp_completion(request, CPL_SUCCESS, 0, ATS_ENTRY_BYTES));

    if (parcel == NULL)
        return;
    parcel->serial = flitsim_tlp_address(request);
    parcel->ready_ps = flitsim_now(table->sim) + table->setup.walk_ps;
    flitsim_fifo_push(&table->walks, &parcel->node);
    flitsim_timer_set_by(&table->sim->clock, &table->timer, parcel->ready_ps);
}

void flitsim_trade_end(struct page_table *table)
{
    table->trade.space = NULL;
    while (!flitsim_fifo_empty(&table->trade.questions))
        answer(table, FIFO_POP(&table->trade.questions, struct io_parcel));
}

static bool take(struct io_service *service, struct io_parcel *parcel)
{
    struct page_table *table = CONTAINER_OF(service, struct page_table, service);
    const struct tlp_header *header = &parcel->tlp.header;

    if (flitsim_tlp_get(header, TLP_REQUESTER) != table->setup.device)
        return false;
    if (flitsim_is_message(header, MSG_INVALIDATED))
        flitsim_trade_confirm(table, (uint32_t)flitsim_tlp_get(header, TLP_DW3));
    else if (flitsim_is_ats_request(header) && flitsim_tlp_length_bytes(header) == ATS_ENTRY_BYTES)
        begin_walk(table, header);
    else
        return false;
    flitsim_io_release(table->setup.transactor->port, parcel);
    return true;
}

/* Writes that used the old frames may still be on their way to memory, so the pages stay. */
void flitsim_page_table_lose_device(struct page_table *table)
{
    if (table->trade.itags != 0) {
        table->trade.itags = 0;
        flitsim_trade_end(table);
    }
}

static void link_changed(struct io_service *service, bool active)
{
    if (!active)
        flitsim_page_table_lose_device(CONTAINER_OF(service, struct page_table, service));
}

/* Checking */

static bool check_request(struct port_filter *filter, struct parcel *parcel)
{
    struct page_table *table = CONTAINER_OF(filter, struct page_table, guard);
    const char *device = table->setup.name;

    if (parcel->message.channel != D2H_REQ)
        return true;

    uint64_t line = flitsim_message_get(&parcel->message, D2H_REQ_ADDR) << LINE_SHIFT;

    for (const struct address_space *space = table->spaces; space != NULL; space = space->next)
        if (flitsim_map_get(&space->io_frames, line & ~flitsim_ones(space->page_shift)) != 0)
            flitsim_violation(table->sim, "translation", device,
                              "%s uses CXL.cache for line 0x%" PRIx64
                              ", whose translation allows only CXL.io",
                              device, line);
    return true;
}

/* Building */

struct page_table *flitsim_page_table_new(const struct page_table_setup *setup)
{
    struct page_table *table = ARENA_NEW(&setup->transactor->sim->arena, struct page_table);

    if (table == NULL)
        return NULL;
    table->setup = *setup;
    table->service = (struct io_service){ .take = take, .link_changed = link_changed };
    table->sim = setup->transactor->sim;
    table->timer = flitsim_timer(end_walks);
    flitsim_io_add_service(setup->transactor, &table->service);
    return table;
}

struct address_space *flitsim_page_table_add_space(struct page_table *table, const char *name,
                                                   unsigned page_shift, double io_only_share)
{
    struct arena *arena = &table->sim->arena;
    struct address_space *space = ARENA_NEW(arena, struct address_space);
    uint64_t number = 1 + (table->spaces != NULL ? table->spaces->base >> SPACE_SHIFT : 0);

    assert(number <= MOST_SPACES);
    if (space == NULL || !flitsim_arena_defer(arena, flitsim_map_free, &space->frames) ||
        !flitsim_arena_defer(arena, flitsim_map_free, &space->io_frames))
        return NULL;
    *space = (struct address_space){
        .table = table,
        .next = table->spaces,
        .base = number << SPACE_SHIFT,
        .page_shift = page_shift,
        .io_only_share = io_only_share,
        .random = flitsim_random_stream(table->sim->seed, name, "remap"),
    };
    table->spaces = space;
    if (io_only_share > 0 && table->setup.has_cache && table->guard.inbound == NULL) {
        table->guard.inbound = check_request;
        flitsim_port_add_filter(table->setup.port, &table->guard);
    }
    return space;
}
