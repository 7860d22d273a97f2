#include "cxl/link/phy.h"

#include "cxl/wire/flit.h"

/* A block is 16 bytes on each lane, after a sync header of 2 bits unless that is bypassed. */
#define BLOCK_BYTES 16U
#define BLOCK_BITS 128U
#define SYNC_HEADER_BITS 2U

/* CXL fixes the first. PCIe allows 370 to 375; this choice ends on a flit, as the first does. */
#define BLOCKS_BETWEEN_SKPS_BYPASSED 340U
#define BLOCKS_BETWEEN_SKPS 374U

struct flit_grid flitsim_grid(const struct link_config *config)
{
    bool bypass = config->sync_header_bypass;
    uint64_t bit_time = (SECOND << GRID_FRACTION_BITS) / config->transfers_per_s;
    uint64_t block_time = bit_time * (BLOCK_BITS + (bypass ? 0 : SYNC_HEADER_BITS));
    uint64_t block_bytes = BLOCK_BYTES * config->lanes;
    uint64_t blocks = bypass ? BLOCKS_BETWEEN_SKPS_BYPASSED : BLOCKS_BETWEEN_SKPS;

    assert(block_time * FLIT_WIRE_BYTES % block_bytes == 0);
    assert(blocks * block_bytes % FLIT_WIRE_BYTES == 0);
    return (struct flit_grid){
        .flit_time = block_time * FLIT_WIRE_BYTES / block_bytes,
        .skp_time = block_time,
        .flits_between_skps = blocks * block_bytes / FLIT_WIRE_BYTES,
    };
}

struct grid_slot flitsim_grid_find(const struct flit_grid *grid, uint64_t at_ps)
{
    uint64_t earliest = at_ps == 0 ? 0 : ((at_ps - 1) << GRID_FRACTION_BITS) + 1;
    uint64_t period = grid->flits_between_skps * grid->flit_time + grid->skp_time;
    uint64_t into_period = earliest % period;
    uint64_t flits = (into_period + grid->flit_time - 1) / grid->flit_time;

    if (flits >= grid->flits_between_skps)
        return (struct grid_slot){ earliest - into_period + period, grid->flits_between_skps };
    return (struct grid_slot){ earliest - into_period + flits * grid->flit_time,
                               grid->flits_between_skps - flits };
}
