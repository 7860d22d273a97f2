/* The DRAM scheduler: which bank's request goes next, and when.
 *
 * The one that can start soonest goes first. That favours row hits, and makes runs of one rank and
 * one direction. Among equals the banks take turns. */
#include "media/dram.h"

/* The last burst of each round goes to the oldest read, so that none starves. */
#define BURSTS_PER_ROUND 64U

/* The banks are all hits or all misses, which gives them a common bound. A search ends at the first
 * that meets it. */
static inline void search(struct dram_controller *ctl, struct dram_lane *lane, uint32_t banks,
                          bool hits, uint64_t bound_ps)
{
    const struct dram_part *part = &ctl->dram->part;
    const struct dram_rank *rank = lane->rank;

    if (!hits)
        bound_ps = max_u64(bound_ps, rank->activate_ps + part->rcd_ps);
    if (banks == 0 || bound_ps >= ctl->plan.at_ps)
        return;

    uint32_t left = banks >> lane->turn | banks << (-lane->turn % MAX_DRAM_BANKS);
    uint64_t best_ps = NEVER;
    unsigned best = 0;
    for (; left != 0 && best_ps != bound_ps; left &= left - 1) {
        unsigned bank = ((unsigned)__builtin_ctz(left) + lane->turn) % MAX_DRAM_BANKS;
        const struct dram_group *group = &rank->groups[flitsim_bank_group(part, bank)];
        uint64_t at_ps = max_u64(bound_ps, group->column_ps[lane->direction]);

        if (!hits)
            at_ps = max_u64(at_ps, flitsim_dram_activate_ps(ctl, lane, bank) + part->rcd_ps);
        best = at_ps < best_ps ? bank : best;
        best_ps = min_u64(best_ps, at_ps);
    }
    if (best_ps < ctl->plan.at_ps)
        ctl->plan = (struct dram_plan){ .at_ps = best_ps, .lane = lane, .bank = best };
}

static void search_lane(struct dram_controller *ctl, struct dram_lane *lane, uint32_t banks,
                        uint64_t bound_ps)
{
    search(ctl, lane, banks & lane->hits, true, bound_ps);
    search(ctl, lane, banks & ~lane->hits, false, bound_ps);
}

/* Plans for the soonest of `banks`, if that beats the plan. */
static inline void consider(struct dram_controller *ctl, struct dram_lane *lane,
                            enum dram_direction direction, uint32_t banks, uint64_t now_ps)
{
    uint64_t bound_ps =
        max_u64(max_u64(now_ps, ctl->allowed_ps[direction]), lane->rank->column_ps[direction]);

    if (bound_ps < ctl->plan.at_ps)
        search_lane(ctl, lane, banks, bound_ps);
}

static inline void consider_all(struct dram_controller *ctl, enum dram_direction direction,
                                uint64_t now_ps)
{
    for (size_t i = 0; i < ctl->dram->config.ranks; i++) {
        struct dram_lane *lane = &ctl->lanes[direction][i];

        consider(ctl, lane, direction, lane->waiting, now_ps);
    }
}

/* Only a refresh keeps a rank from activating for longer than tFAW. */
static bool is_refreshing(const struct dram_rank *rank, const struct dram_part *part,
                          uint64_t now_ps)
{
    return rank->activate_ps > now_ps + part->faw_ps;
}

static bool plan_oldest_read(struct dram_controller *ctl, uint64_t now_ps)
{
    struct dram_plan oldest = { .at_ps = NEVER };

    for (size_t i = 0; i < ctl->dram->config.ranks; i++) {
        struct dram_lane *lane = &ctl->lanes[DRAM_READ][i];

        if (is_refreshing(lane->rank, &ctl->dram->part, now_ps))
            continue;
        for (uint32_t left = lane->waiting; left != 0; left &= left - 1) {
            unsigned bank = (unsigned)__builtin_ctz(left);
            const struct fifo *requests = &lane->queues[bank].requests;
            uint64_t arrived_ps = FIFO_HEAD(requests, struct media_request)->waited_ps;

            if (arrived_ps < oldest.at_ps)
                oldest = (struct dram_plan){ .at_ps = arrived_ps, .lane = lane, .bank = bank };
        }
    }
    if (oldest.lane == NULL)
        return false;
    consider(ctl, oldest.lane, DRAM_READ, 1U << oldest.bank, now_ps);
    return true;
}

void flitsim_dram_plan(struct dram_controller *ctl, uint64_t now_ps)
{
    ctl->plan.at_ps = NEVER;
    ctl->plan_is_firm = (ctl->bursts + 1) % BURSTS_PER_ROUND == 0 && plan_oldest_read(ctl, now_ps);
    if (ctl->plan_is_firm)
        return;

    /* Turning the bus takes time, so in this order the second search seldom has to start. */
    consider_all(ctl, ctl->direction, now_ps);
    consider_all(ctl, ctl->direction == DRAM_READ ? DRAM_WRITE : DRAM_READ, now_ps);
}

void flitsim_dram_offer(struct dram_controller *ctl, struct dram_lane *lane, unsigned bank,
                        uint64_t now_ps)
{
    if (!ctl->plan_is_firm)
        consider(ctl, lane, lane->direction, 1U << bank, now_ps);
}
