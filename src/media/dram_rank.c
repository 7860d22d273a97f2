/* The timing rules of a rank that are not needed for each request. */
#include "media/dram_rank.h"

struct column_gaps flitsim_dram_gaps(const struct dram_part *part, enum dram_direction direction)
{
    uint64_t switch_ps = part->burst_ps + part->rank_switch_ps;

    if (direction == DRAM_READ) {
        uint64_t turn_ps = part->cl_ps + part->burst_ps + part->read_to_write_ps - part->cwl_ps;

        return (struct column_gaps){
            .same_group_ps = { [DRAM_READ] = part->ccd_l_ps, [DRAM_WRITE] = turn_ps },
            .same_rank_ps = { [DRAM_READ] = part->burst_ps, [DRAM_WRITE] = turn_ps },
            .other_rank_ps = { [DRAM_READ] = switch_ps, [DRAM_WRITE] = turn_ps },
            .precharge_ps = part->rtp_ps,
        };
    }

    /* Write recovery counts from the end of the data. Another rank only needs the bus. */
    uint64_t end_ps = part->cwl_ps + part->burst_ps;
    uint64_t bus_ps = max_u64(part->cwl_ps + switch_ps, part->cl_ps) - part->cl_ps;

    return (struct column_gaps){
        .same_group_ps = { [DRAM_READ] = end_ps + part->wtr_l_ps,
                           [DRAM_WRITE] = part->ccd_l_wr_ps },
        .same_rank_ps = { [DRAM_READ] = end_ps + part->wtr_s_ps, [DRAM_WRITE] = part->burst_ps },
        .other_rank_ps = { [DRAM_READ] = bus_ps, [DRAM_WRITE] = switch_ps },
        .precharge_ps = end_ps + part->wr_ps,
    };
}

void flitsim_rank_refresh(struct dram_rank *rank, const struct dram_part *part, uint64_t due_ps)
{
    uint64_t start_ps = due_ps;

    for (size_t i = 0; i < part->bank_groups * part->banks_per_group; i++) {
        struct dram_bank *bank = &rank->banks[i];

        if (bank->row != 0)
            start_ps = max_u64(start_ps, max_u64(due_ps, bank->precharge_ps) + part->rp_ps);
        bank->row = 0;
    }
    rank->activate_ps = max_u64(rank->activate_ps, start_ps + part->rfc_ps);
}
