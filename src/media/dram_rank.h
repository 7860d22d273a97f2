/* The timing rules of a rank of DRAM: when it can take a read or a write, and what that changes.
 *
 * Only reads and writes, the column commands, happen at the simulated time. The precharge and the
 * activate that one needs are entered with it, at the earliest times that the rules allowed since
 * the controller knew of the request. That is a legal schedule at a third of the events. */
#ifndef FLITSIM_MEDIA_DRAM_RANK_H
#define FLITSIM_MEDIA_DRAM_RANK_H

#include "media/config.h"

enum dram_direction {
    DRAM_READ,
    DRAM_WRITE,
    DRAM_DIRECTIONS,
};

/* The least time from a column command to the next command. */
struct column_gaps {
    uint64_t same_group_ps[DRAM_DIRECTIONS]; /* by the direction of the next */
    uint64_t same_rank_ps[DRAM_DIRECTIONS];
    uint64_t other_rank_ps[DRAM_DIRECTIONS];
    uint64_t precharge_ps;
};

/* Each time below is the earliest at which such a command may come. */
struct dram_bank {
    uint64_t row; /* the open one, or 0: rows count from 1 */
    uint64_t precharge_ps;
};

struct dram_group {
    uint64_t column_ps[DRAM_DIRECTIONS];
    uint64_t activate_ps;
};

#define FAW_ACTIVATES 4U

/* Zeroed, it is idle with every bank closed. The low bits of a bank's index are its group. */
struct dram_rank {
    uint64_t column_ps[DRAM_DIRECTIONS];
    uint64_t activate_ps;
    uint64_t activates;
    uint64_t window_ends_ps[FAW_ACTIVATES]; /* of the tFAW that each recent activate began */
    struct dram_group groups[MAX_DRAM_BANK_GROUPS];
    struct dram_bank banks[MAX_DRAM_BANKS];
};

struct column_gaps flitsim_dram_gaps(const struct dram_part *part, enum dram_direction direction);

/* Closes every bank and refreshes them all, as soon after `due_ps` as the rules allow. */
void flitsim_rank_refresh(struct dram_rank *rank, const struct dram_part *part, uint64_t due_ps);

static inline unsigned flitsim_bank_group(const struct dram_part *part, unsigned bank)
{
    return bank & (unsigned)(part->bank_groups - 1);
}

/* When a bank can open another row, for a request that has been known since `known_ps`. */
static inline uint64_t flitsim_rank_activate_ps(const struct dram_rank *rank,
                                                const struct dram_part *part, unsigned bank,
                                                uint64_t known_ps)
{
    const struct dram_group *group = &rank->groups[flitsim_bank_group(part, bank)];
    uint64_t closing_ps = rank->banks[bank].row == 0 ? 0 : part->rp_ps;
    uint64_t closed_ps = max_u64(known_ps, rank->banks[bank].precharge_ps) + closing_ps;

    return max_u64(closed_ps, max_u64(rank->activate_ps, group->activate_ps));
}

static inline void flitsim_rank_activate(struct dram_rank *rank, const struct dram_part *part,
                                         unsigned bank, uint64_t row, uint64_t at_ps)
{
    rank->banks[bank] = (struct dram_bank){ .row = row, .precharge_ps = at_ps + part->ras_ps };
    rank->groups[flitsim_bank_group(part, bank)].activate_ps = at_ps + part->rrd_l_ps;
    rank->window_ends_ps[rank->activates++ % FAW_ACTIVATES] = at_ps + part->faw_ps;
    rank->activate_ps =
        max_u64(at_ps + part->rrd_s_ps, rank->window_ends_ps[rank->activates % FAW_ACTIVATES]);
}

static inline void flitsim_hold_columns(uint64_t column_ps[DRAM_DIRECTIONS],
                                        const uint64_t gap_ps[DRAM_DIRECTIONS], uint64_t at_ps)
{
    column_ps[DRAM_READ] = max_u64(column_ps[DRAM_READ], at_ps + gap_ps[DRAM_READ]);
    column_ps[DRAM_WRITE] = max_u64(column_ps[DRAM_WRITE], at_ps + gap_ps[DRAM_WRITE]);
}

/* Enters a column command. The caller holds the other ranks of the bus. */
static inline void flitsim_rank_column(struct dram_rank *rank, const struct dram_part *part,
                                       unsigned bank, const struct column_gaps *gaps,
                                       uint64_t at_ps)
{
    struct dram_group *group = &rank->groups[flitsim_bank_group(part, bank)];
    uint64_t *precharge_ps = &rank->banks[bank].precharge_ps;

    *precharge_ps = max_u64(*precharge_ps, at_ps + gaps->precharge_ps);
    flitsim_hold_columns(group->column_ps, gaps->same_group_ps, at_ps);
    flitsim_hold_columns(rank->column_ps, gaps->same_rank_ps, at_ps);
}

#endif
