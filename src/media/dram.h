/* The state of the DRAM model, shared by its controller (dram.c) and scheduler (dram_plan.c). */
#ifndef FLITSIM_MEDIA_DRAM_H
#define FLITSIM_MEDIA_DRAM_H

#include "base/pool.h"
#include "media/dram_rank.h"
#include "media/media.h"

/* The reads or the writes of one bank. In a request, `scratch` holds the number of its line on the
 * bus, and until it is done `waited_ps` holds the time of its arrival. */
struct dram_queue {
    struct fifo requests;
    uint64_t known_ps; /* when it last ceased to be empty */
    uint32_t count;
    uint32_t passes; /* by row hits, of the oldest request */
};

/* The reads or the writes of one rank. The masks have a bit for each bank. */
struct dram_lane {
    uint32_t waiting;
    uint32_t hits; /* the first request is for the open row */
    unsigned turn; /* the bank that comes first among equals */
    enum dram_direction direction;
    struct dram_rank *rank;
    struct dram_queue queues[MAX_DRAM_BANKS];
};

/* The next column command: that for the first request of a queue. */
struct dram_plan {
    uint64_t at_ps; /* NEVER if there is nothing to do */
    struct dram_lane *lane;
    unsigned bank;
};

#define DRAM_ROW_COUNTS 2048U

/* Of one data bus. */
struct dram_controller {
    struct timer timer;
    struct dram *dram;
    struct dram_rank *ranks;
    struct dram_lane *lanes[DRAM_DIRECTIONS]; /* each by rank */

    struct dram_plan plan;
    bool plan_is_firm;                    /* no arrival may go first */
    uint64_t allowed_ps[DRAM_DIRECTIONS]; /* since when; NEVER while writes are held back */
    enum dram_direction direction;        /* of the last burst */
    uint64_t bursts;

    struct fifo arrivals;  /* those that wait for room */
    uint64_t shared_reads; /* those beyond the places of their bank */
    uint64_t writes;
    bool emptying; /* none is held back until all have gone */
    struct pool spare_writes;

    uint64_t refresh_ps; /* when the next is due */
    uint64_t refresh_rank;

    /* The queued requests, by a hash of bank and row. A zero spares the search of a queue. */
    uint16_t row_counts[DRAM_ROW_COUNTS];
};

struct dram {
    struct media media;
    struct media_config config;
    struct dram_part part;
    struct column_gaps gaps[DRAM_DIRECTIONS];
    unsigned group_bits, column_bits, bank_bits, row_shift;
    uint64_t bus_banks;
    uint64_t bus_count;
    struct dram_controller *controllers;
    uint64_t row_hits, row_misses, row_conflicts, buffer_hits;
};

/* Plans afresh. */
void flitsim_dram_plan(struct dram_controller *ctl, uint64_t now_ps);

/* Changes the plan if a bank, whose first request is new, can start sooner. */
void flitsim_dram_offer(struct dram_controller *ctl, struct dram_lane *lane, unsigned bank,
                        uint64_t now_ps);

/* When a bank can open the row of its first request. */
static inline uint64_t flitsim_dram_activate_ps(const struct dram_controller *ctl,
                                                const struct dram_lane *lane, unsigned bank)
{
    uint64_t known_ps = max_u64(lane->queues[bank].known_ps, ctl->allowed_ps[lane->direction]);

    return flitsim_rank_activate_ps(lane->rank, &ctl->dram->part, bank, known_ps);
}

#endif
