/* Moves pages under a running device, as an operating system does to balance its tiers. Two pages
 * trade frames, so a device that keeps an old translation finds the other page's data. */
#include "cxl/host/domain.h"
#include "cxl/host/page_table.h"

#define LANES 32U

/* Trades one line of each page at a time. */
struct lane {
    struct side {
        struct access access;
        struct lane *lane;
    } sides[2];
    struct page_table *table;
    unsigned open;
};

static void complete(struct access *access);

static uint64_t *frame_entry(const struct trade *trade, size_t side)
{
    return &flitsim_map_probe(&trade->space->frames, trade->pages[side])->value;
}

static void submit(struct lane *lane, size_t side, uint64_t address, enum operation operation)
{
    struct access *access = &lane->sides[side].access;

    lane->sides[side].lane = lane;
    access->address = address;
    access->mask = WHOLE_LINE;
    access->complete = complete;
    access->write = flitsim_is_store(operation);
    access->operation = (uint8_t)operation;
    access->poisoned = access->write && access->result != ACCESS_DONE; /* of the load before */
    if (access->poisoned)
        flitsim_line_ruin(access->data);
    flitsim_journey_begin(&access->journey, flitsim_now(lane->table->sim));
    lane->open++;
    flitsim_submit(lane->table->setup.cache, access);
}

static void finish(struct page_table *table)
{
    struct trade *trade = &table->trade;
    uint64_t first = *frame_entry(trade, 0);

    *frame_entry(trade, 0) = *frame_entry(trade, 1);
    *frame_entry(trade, 1) = first;
    table->remaps++;
    flitsim_trade_end(table);
}

static void load_next(struct lane *lane)
{
    struct trade *trade = &lane->table->trade;

    if (trade->next_offset >> trade->space->page_shift != 0) {
        if (--trade->busy_lanes == 0)
            finish(lane->table);
        return;
    }
    for (size_t side = 0; side < 2; side++)
        submit(lane, side, *frame_entry(trade, side) - 1 + trade->next_offset, OP_LOAD_UNCACHED);
    trade->next_offset += LINE_BYTES;
}

static void complete(struct access *access)
{
    struct lane *lane = CONTAINER_OF(access, struct side, access)->lane;
    uint64_t first = lane->sides[0].access.address;
    uint64_t second = lane->sides[1].access.address;

    if (access->write && access->result != ACCESS_DONE)
        flitsim_domain_lose_line(lane->table->setup.domain, access->address);
    if (--lane->open > 0)
        return;
    if (access->write) {
        load_next(lane);
        return;
    }
    flitsim_pass_excuse(lane->table->sim, first, second);
    flitsim_pass_excuse(lane->table->sim, second, first);
    submit(lane, 0, second, OP_STORE_UNCACHED);
    submit(lane, 1, first, OP_STORE_UNCACHED);
}

void flitsim_trade_confirm(struct page_table *table, uint32_t itags)
{
    struct trade *trade = &table->trade;

    if (trade->itags == 0 || (trade->itags &= ~itags) != 0)
        return;
    trade->next_offset = 0;
    trade->busy_lanes = LANES;
    for (struct lane *lane = trade->lanes; lane < trade->lanes + LANES; lane++) {
        lane->table = table;
        load_next(lane);
    }
}

/* One of the pages that were asked for, but not `other`; or 0 if there is none. */
static uint64_t pick_page(struct address_space *space, uint64_t other)
{
    const struct map *frames = &space->frames;
    uint64_t first = flitsim_random_next(&space->random);

    for (uint64_t i = 0; frames->entries != NULL && i <= frames->mask; i++) {
        const struct map_entry *entry = &frames->entries[(first + i) & frames->mask];

        if (entry->value != 0 && entry->key != other)
            return entry->key;
    }
    return 0;
}

static void invalidate(struct page_table *table, unsigned side)
{
    struct transactor *transactor = table->setup.transactor;
    struct trade *trade = &table->trade;
    struct io_parcel *parcel =
        flitsim_io_parcel_new(transactor->port, flitsim_ats_invalidate(table->setup.device, side));

    if (parcel == NULL)
        return;
    trade->itags |= 1U << side;
    flitsim_ats_pack((struct ats_page){ trade->pages[side], trade->space->page_shift, 0 },
                     parcel->tlp.payload);
    flitsim_io_post(transactor, parcel, flitsim_now(table->sim));
}

void flitsim_remap(struct address_space *space)
{
    struct page_table *table = space->table;
    struct trade *trade = &table->trade;

    if (trade->space != NULL || !flitsim_io_is_active(table->setup.transactor))
        return;
    if (trade->lanes == NULL)
        trade->lanes = ARENA_ARRAY(&table->sim->arena, struct lane, LANES);
    if (trade->lanes == NULL) {
        flitsim_halt_memory(table->sim);
        return;
    }
    trade->pages[0] = pick_page(space, 0);
    trade->pages[1] = pick_page(space, trade->pages[0]);
    if (trade->pages[1] == 0)
        return;
    trade->space = space;
    invalidate(table, 0);
    invalidate(table, 1);
}

uint64_t flitsim_moved_to(const struct address_space *space, uint64_t placed)
{
    uint64_t offset = placed & flitsim_ones(space->page_shift);
    uint64_t entry = flitsim_map_get(&space->frames, space->base + placed - offset);

    return entry != 0 ? entry - 1 + offset : placed;
}
