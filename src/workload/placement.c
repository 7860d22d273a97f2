#include "workload/placement.h"

#include <inttypes.h>

bool flitsim_place_on_touch(struct placement *placement)
{
    return flitsim_arena_defer(&placement->sim->arena, flitsim_map_free, &placement->pages) &&
           flitsim_arena_defer(&placement->sim->arena, flitsim_map_free, &placement->frames);
}

/* Where in the zone its next page would start. */
static uint64_t next_offset(const struct placement *placement, const struct zone *zone)
{
    return placement->aligned ? round_up(zone->used_bytes, UINT64_C(1) << placement->page_shift)
                              : zone->used_bytes;
}

static bool has_room(const struct placement *placement, const struct share *share, uint64_t pages)
{
    uint64_t offset = min_u64(next_offset(placement, share->zone), share->zone->size_bytes);

    return (share->zone->size_bytes - offset) >> placement->page_shift >= pages;
}

static uint64_t take_pages(const struct placement *placement, struct share *share, uint64_t pages)
{
    uint64_t offset = next_offset(placement, share->zone);

    assert(has_room(placement, share, pages));
    share->zone->used_bytes = offset + (pages << placement->page_shift);
    share->pages += pages;
    return share->zone->base + offset;
}

void flitsim_place_contiguously(struct placement *placement, uint64_t footprint_bytes)
{
    uint64_t page_bytes = UINT64_C(1) << placement->page_shift;

    assert(placement->share_count == 1);
    placement->contiguous = true;
    placement->base = take_pages(placement, &placement->shares[0],
                                 round_up(footprint_bytes, page_bytes) / page_bytes);
}

void flitsim_place_at(struct placement *placement, uint64_t base, uint64_t size_bytes)
{
    assert(placement->share_count == 1);
    placement->contiguous = true;
    placement->base = base;
    placement->shares[0].pages = ((size_bytes - 1) >> placement->page_shift) + 1;
}

/* The share that is furthest behind its weight (Sainte-Lague's rule), or NULL if all are full. */
static struct share *neediest(const struct placement *placement)
{
    struct share *best = NULL;

    for (size_t i = 0; i < placement->share_count; i++) {
        struct share *share = &placement->shares[i];
        if (has_room(placement, share, 1) &&
            (best == NULL || ((double)share->pages + 0.5) * best->weight <
                                 ((double)best->pages + 0.5) * share->weight))
            best = share;
    }
    return best;
}

static uint64_t count_pages(const struct placement *placement)
{
    uint64_t pages = 0;

    for (size_t i = 0; i < placement->share_count; i++)
        pages += placement->shares[i].pages;
    return pages;
}

static void halt_as_full(struct placement *placement)
{
    flitsim_error *error = NULL;

    flitsim_error_set(&error, placement->at,
                      "the target is full after %" PRIu64 " pages of %" PRIu64
                      " bytes, and the workload touches more; give it more capacity, or spread "
                      "the workload over several targets",
                      count_pages(placement), UINT64_C(1) << placement->page_shift);
    flitsim_halt(placement->sim, FLITSIM_ERR_SCENARIO, error);
}

/* Returns the page's entry, or zero. */
uint64_t flitsim_place_page(struct placement *placement, uint64_t page)
{
    struct share *share = neediest(placement);

    if (share == NULL) {
        halt_as_full(placement);
        return 0;
    }
    uint64_t *entry = flitsim_map_put(&placement->pages, page);
    if (entry == NULL) {
        flitsim_halt_memory(placement->sim);
        return 0;
    }
    *entry = take_pages(placement, share, 1) + 1;
    if (placement->placed != NULL)
        placement->placed(placement->context, page << placement->page_shift, *entry - 1,
                          UINT64_C(1) << placement->page_shift);
    return *entry;
}

void flitsim_placement_watch(struct placement *placement, placed_fn *placed, void *context)
{
    assert(placement->contiguous || count_pages(placement) == 0);
    placement->placed = placed;
    placement->context = context;
    if (placement->contiguous)
        placed(context, 0, placement->base, count_pages(placement) << placement->page_shift);
}

/* A page need not be aligned in physical memory, but it covers the start of just one frame. */
static bool note_frame(void *context, struct map_entry *page)
{
    struct placement *placement = context;
    uint64_t page_bytes = UINT64_C(1) << placement->page_shift;
    uint64_t *frame =
        flitsim_map_put(&placement->frames, round_up(page->value - 1, page_bytes) / page_bytes);

    if (frame != NULL)
        *frame = page->key + 1;
    else
        flitsim_halt_memory(placement->sim);
    return true;
}

uint64_t flitsim_translate_back(struct placement *placement, uint64_t physical)
{
    unsigned shift = placement->page_shift;
    uint64_t pages = count_pages(placement);

    if (placement->contiguous)
        return (physical - placement->base) >> shift < pages ? physical - placement->base
                                                             : NO_ADDRESS;
    if (placement->frame_count != pages)
        flitsim_map_sweep(&placement->pages, note_frame, placement);
    placement->frame_count = pages;
    for (uint64_t frame = physical >> shift; frame <= (physical >> shift) + 1; frame++) {
        uint64_t page = flitsim_map_get(&placement->frames, frame) - 1;
        uint64_t offset = physical - (flitsim_map_get(&placement->pages, page) - 1);

        if (page != UINT64_MAX && offset >> shift == 0)
            return (page << shift) + offset;
    }
    return NO_ADDRESS;
}
