#include "cxl/link/phy.h"

#include "cxl/wire/flit.h"

/* A block is 16 bytes on each lane, after a sync header of 2 bits unless that is bypassed. */
#define BLOCK_BYTES 16U
#define BLOCK_BITS 128U
#define SYNC_HEADER_BITS 2U

/* CXL fixes the first. PCIe allows 370 to 375; these choices end on a slot, as the first does. */
#define BLOCKS_BETWEEN_SKPS_BYPASSED 340U
#define BLOCKS_BETWEEN_SKPS 374U
#define BLOCKS_BETWEEN_SKPS_PCIE 372U

struct flit_grid flitsim_grid(struct link_signal signal)
{
    bool bypass = signal.sync_header_bypass;
    uint64_t bit_time = (SECOND << GRID_FRACTION_BITS) / signal.transfers_per_s;
    uint64_t block_time = bit_time * (BLOCK_BITS + (bypass ? 0 : SYNC_HEADER_BITS));
    uint64_t block_bytes = BLOCK_BYTES * signal.lanes;
    uint64_t slot_bytes = signal.pcie ? FLIT_PAYLOAD_BYTES : FLIT_WIRE_BYTES;
    uint64_t blocks = signal.pcie ? BLOCKS_BETWEEN_SKPS_PCIE
                      : bypass    ? BLOCKS_BETWEEN_SKPS_BYPASSED
                                  : BLOCKS_BETWEEN_SKPS;

    assert(block_time * slot_bytes % block_bytes == 0);
    assert(blocks * block_bytes % slot_bytes == 0);
    return (struct flit_grid){
        .flit_time = block_time * slot_bytes / block_bytes,
        .skp_time = block_time,
        .flits_between_skps = blocks * block_bytes / slot_bytes,
    };
}

static uint64_t period_of(const struct flit_grid *grid)
{
    return grid->flits_between_skps * grid->flit_time + grid->skp_time;
}

struct grid_slot flitsim_grid_find(const struct flit_grid *grid, uint64_t at_ps)
{
    uint64_t origin = grid->origin_ps << GRID_FRACTION_BITS;
    uint64_t earliest = at_ps == grid->origin_ps ? origin : ((at_ps - 1) << GRID_FRACTION_BITS) + 1;
    uint64_t period = period_of(grid);
    uint64_t into_period = (earliest - origin) % period;
    uint64_t flits = (into_period + grid->flit_time - 1) / grid->flit_time;

    if (flits >= grid->flits_between_skps)
        return (struct grid_slot){ earliest - into_period + period, grid->flits_between_skps };
    return (struct grid_slot){ earliest - into_period + flits * grid->flit_time,
                               grid->flits_between_skps - flits };
}

uint64_t flitsim_grid_period(const struct flit_grid *grid, struct grid_slot slot)
{
    return (slot.start - (grid->origin_ps << GRID_FRACTION_BITS)) / period_of(grid);
}

uint64_t flitsim_grid_count(const struct flit_grid *grid, uint64_t at_ps)
{
    struct grid_slot slot = flitsim_grid_find(grid, at_ps);

    return (flitsim_grid_period(grid, slot) + 1) * grid->flits_between_skps - slot.flits_to_skp;
}
