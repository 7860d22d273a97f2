/* The built-in media, and the rules for changing them. */
#include <inttypes.h>

#include "media/config.h"

#define MB_PER_S UINT64_C(1000000)

/* A clock is two transfers. Rounding up keeps a bus from beating its pins. */
#define CLOCKS(count, megatransfers) ((2 * US * (count) + (megatransfers)-1) / (megatransfers))
#define DDR4(count) CLOCKS(count, 3200)
#define DDR5(count) CLOCKS(count, 4800)

static const struct dram_part ddr4_3200 = {
    .subchannels = 1,
    .bank_groups = 4,
    .banks_per_group = 4,
    .row_bytes = 8 * KIB,
    .burst_ps = DDR4(4),
    .cl_ps = DDR4(22),
    .cwl_ps = DDR4(16),
    .rcd_ps = DDR4(22),
    .rp_ps = DDR4(22),
    .ras_ps = DDR4(52),
    .rtp_ps = DDR4(12),
    .wr_ps = DDR4(24),
    .rrd_s_ps = DDR4(4),
    .rrd_l_ps = DDR4(8),
    .faw_ps = DDR4(34),
    .ccd_l_ps = DDR4(8),
    .ccd_l_wr_ps = DDR4(8),
    .wtr_s_ps = DDR4(4),
    .wtr_l_ps = DDR4(12),
    .read_to_write_ps = DDR4(1),
    .rank_switch_ps = DDR4(1),
    .rfc_ps = DDR4(560),
    .refi_ps = DDR4(12480),
};

static const struct dram_part ddr5_4800 = {
    .subchannels = 2,
    .bank_groups = 8,
    .banks_per_group = 4,
    .row_bytes = 4 * KIB,
    .burst_ps = DDR5(8),
    .cl_ps = DDR5(38),
    .cwl_ps = DDR5(36),
    .rcd_ps = DDR5(38),
    .rp_ps = DDR5(38),
    .ras_ps = DDR5(77),
    .rtp_ps = DDR5(18),
    .wr_ps = DDR5(72),
    .rrd_s_ps = DDR5(8),
    .rrd_l_ps = DDR5(12),
    .faw_ps = DDR5(32),
    .ccd_l_ps = DDR5(12),
    .ccd_l_wr_ps = DDR5(48),
    .wtr_s_ps = DDR5(6),
    .wtr_l_ps = DDR5(24),
    .read_to_write_ps = DDR5(4),
    .rank_switch_ps = DDR5(2),
    .rfc_ps = 295 * NS,
    .refi_ps = 3900 * NS,
};

static const struct media_config presets[] = {
    {
        .preset = "ideal",
        .source = "illustrative: about the latency of idle DRAM",
        .kind = MEDIA_IDEAL,
        .read_latency_ps = 40 * NS,
    },
    {
        .preset = "ddr4-3200",
        .source = "DRAMsim3, configs/DDR4_8Gb_x8_3200.ini",
        .kind = MEDIA_DRAM,
        .part = &ddr4_3200,
        .channels = 2,
        .ranks = 2,
        .mapping = MAPPING_ROWS,
        .refresh = true,
        .read_queue = 32,
        .write_buffer = 48,
    },
    {
        .preset = "ddr5-4800",
        .source = "Ramulator 2, DDR5_16Gb_x8 and DDR5_4800C; tFAW of 32 clocks from gem5's DDR5",
        .kind = MEDIA_DRAM,
        .part = &ddr5_4800,
        .channels = 2,
        .ranks = 1,
        .mapping = MAPPING_INTERLEAVED,
        .refresh = true,
        .read_queue = 32,
        .write_buffer = 64,
    },
    {
        .preset = "rram",
        .source = "illustrative",
        .kind = MEDIA_BLOCK,
        .read_latency_ps = 100 * NS,
        .write_latency_ps = 500 * NS,
        .channels = 2,
        .dies = 16,
        .block_bytes = 128,
        .channel_bytes_per_s = 12800 * MB_PER_S,
        .cache_bytes = 16 * KIB,
        .cache_latency_ps = 20 * NS,
        .cache_bytes_per_s = 51200 * MB_PER_S,
    },
    {
        .preset = "3dxp",
        .source = "two Optane modules, fitted to the latencies and peak bandwidths in "
                  "arXiv 1903.05714; the dies and the cache are illustrative",
        .kind = MEDIA_BLOCK,
        .read_latency_ps = 140 * NS,
        .write_latency_ps = 850 * NS,
        .channels = 2,
        .dies = 8,
        .block_bytes = 256,
        .channel_bytes_per_s = 6600 * MB_PER_S,
        .cache_bytes = 32 * KIB,
        .cache_latency_ps = 85 * NS,
        .cache_bytes_per_s = 42600 * MB_PER_S,
    },
    {
        .preset = "ssd",
        .source = "illustrative, with the hit and miss times of the CMM-H prototype in "
                  "arXiv 2503.22017",
        .kind = MEDIA_BLOCK,
        .read_latency_ps = 65 * US,
        .write_latency_ps = 600 * US,
        .channels = 8,
        .dies = 8,
        .block_bytes = 4 * KIB,
        .channel_bytes_per_s = 800 * MB_PER_S,
        .cache_bytes = 256 * MIB,
        .cache_latency_ps = 400 * NS,
        .cache_bytes_per_s = 19200 * MB_PER_S,
    },
};

const struct media_config *flitsim_media_preset(size_t index)
{
    return index < COUNT_OF(presets) ? &presets[index] : NULL;
}

static enum flitsim_status check_dram(const struct media_config *config, struct location at,
                                      flitsim_error **err)
{
    if (!is_power_of_two(config->ranks) || config->ranks > MAX_DRAM_RANKS)
        return flitsim_fail(err, FLITSIM_ERR_SCENARIO, at,
                            "media has %" PRIu64 " ranks; use 1, 2 or 4", config->ranks);
    return FLITSIM_OK;
}

static enum flitsim_status check_block(const struct media_config *config, struct location at,
                                       flitsim_error **err)
{
    uint64_t block = config->block_bytes;
    uint64_t cache = config->cache_bytes;

    if (!is_power_of_two(block) || block < LINE_BYTES || block > MAX_BLOCK_BYTES)
        return flitsim_fail(
            err, FLITSIM_ERR_SCENARIO, at,
            "media has blocks of %" PRIu64 " bytes; use a power of two from 64B to 4KiB", block);
    if (!is_power_of_two(cache) || cache < block || cache / block > MAX_CACHE_BLOCKS)
        return flitsim_fail(err, FLITSIM_ERR_SCENARIO, at,
                            "media has a cache of %" PRIu64 " bytes; use a power of two from its "
                            "block size, %" PRIu64 "B, to %" PRIu64 "GiB",
                            cache, block, block * MAX_CACHE_BLOCKS / GIB);
    return FLITSIM_OK;
}

enum flitsim_status flitsim_media_check(const struct media_config *config, struct location at,
                                        flitsim_error **err)
{
    if (config->kind == MEDIA_DRAM)
        return check_dram(config, at, err);
    if (config->kind == MEDIA_BLOCK)
        return check_block(config, at, err);
    return FLITSIM_OK;
}
