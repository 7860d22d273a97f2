/* DRAM: a controller for each data bus, with an open-page policy.
 *
 * Requests enter in order, as there is room, and then wait by bank. In a bank, row hits go first.
 * Of the banks, the one that can start soonest goes first, and equals take turns. A controller
 * has one timer, set for the command that it has planned; an arrival may bring a better plan. */
#include "base/pool.h"
#include "media/dram_rank.h"
#include "media/models.h"

/* A bank has places of its own for this many reads, and looks this far for a row hit. */
#define BANK_PLACES 8U

/* Neither kind of priority starves a request. Row hits pass the oldest request of a bank only so
 * many times, and a bank whose reads are passed over for a whole round goes next. */
#define MAX_PASSES 16U
#define BURSTS_PER_ROUND 64U

/* The reads or the writes of one bank. In a request, `scratch` holds the number of its line on the
 * bus, and until it is done `waited_ps` holds the time of its arrival. */
struct queue {
    struct fifo requests;
    uint64_t known_ps; /* when it last ceased to be empty */
    uint32_t count;
    uint32_t passes;
};

/* The reads or the writes of one rank. The masks have a bit for each bank. */
struct lane {
    uint32_t waiting;
    uint32_t hits;     /* the first request is for the open row */
    uint32_t unserved; /* it has been waiting since the round began */
    uint32_t overdue;  /* and through the round before */
    unsigned turn;     /* the bank that comes first among equals */
    enum direction direction;
    struct dram_rank *rank;
    struct queue queues[MAX_DRAM_BANKS];
};

struct rank {
    struct dram_rank timing;
    struct lane lanes[DIRECTIONS];
};

struct plan {
    uint64_t at_ps; /* NEVER if there is nothing to do */
    struct lane *lane;
    unsigned bank;
};

struct controller {
    struct timer timer;
    struct dram *dram;
    struct rank *ranks;
    struct plan plan;
    bool overdue; /* the plan is for such a bank, and nothing else may go first */
    struct fifo arrivals;
    uint64_t reads;
    uint64_t shared_reads; /* those beyond the places of their bank */
    uint64_t writes;
    struct pool spare_writes;
    uint64_t drain_ps; /* when writes were let go, or NEVER while they are held back */
    uint64_t bursts;
    uint64_t refresh_ps; /* when the next is due */
    uint64_t refresh_rank;
};

struct dram {
    struct media media;
    struct media_config config;
    struct dram_part part;
    struct column_gaps gaps[DIRECTIONS];
    unsigned group_bits, column_bits, bank_bits, row_shift;
    uint64_t row_hits, row_misses, row_conflicts, buffer_hits;
    uint64_t bus_count;
    struct controller *controllers;
};

static uint64_t row_of(const struct dram *dram, const struct fifo_node *node)
{
    return (CONTAINER_OF(node, struct media_request, node)->scratch >> dram->row_shift) + 1;
}

/* The rank, the bank in its group and the group, from the high bits to the low. */
static unsigned bank_of(const struct dram *dram, uint64_t line)
{
    uint64_t banks = UINT64_C(1) << (dram->row_shift - dram->column_bits);

    if (dram->config.mapping == MAPPING_ROWS)
        return (unsigned)(line >> dram->column_bits & (banks - 1));

    uint64_t groups = dram->part.bank_groups;
    uint64_t group = line + flitsim_scatter(line >> dram->group_bits, groups);
    uint64_t rest = (line >> dram->column_bits) ^ flitsim_scatter(line >> dram->row_shift, banks);
    return (unsigned)((rest & (banks - groups)) | (group & (groups - 1)));
}

/* Brings a row hit to the front of a queue, if it has one that may go first. */
static void find_hit(const struct dram *dram, struct lane *lane, unsigned bank)
{
    struct queue *queue = &lane->queues[bank];
    struct fifo_node *before = queue->requests.head;
    uint64_t row = lane->rank->banks[bank].row;

    lane->hits &= ~(1U << bank);
    if (before == NULL)
        return;
    if (row_of(dram, before) == row) {
        lane->hits |= 1U << bank;
        return;
    }
    if (queue->passes >= MAX_PASSES)
        return;
    for (unsigned i = 1; i < BANK_PLACES && before->next != NULL; i++, before = before->next) {
        struct fifo_node *node = before->next;

        if (row_of(dram, node) != row)
            continue;
        before->next = node->next;
        if (node->next == NULL)
            queue->requests.tail = before;
        node->next = queue->requests.head;
        queue->requests.head = node;
        queue->passes++;
        lane->hits |= 1U << bank;
        return;
    }
}

static uint64_t activate_ps(const struct controller *ctl, const struct lane *lane, unsigned bank)
{
    uint64_t allowed_ps = lane->direction == WRITES ? ctl->drain_ps : 0;

    return flitsim_rank_activate_ps(lane->rank, &ctl->dram->part, bank,
                                    max_u64(lane->queues[bank].known_ps, allowed_ps));
}

/* Plans for the first of `banks` that can start soonest, if that beats the plan. They are all hits
 * or all misses, which gives them a common bound: a search usually ends at its first bank. */
static inline void consider(struct controller *ctl, struct lane *lane, uint32_t banks, bool hits,
                            uint64_t now_ps)
{
    const struct dram_part *part = &ctl->dram->part;
    const struct dram_rank *rank = lane->rank;
    uint64_t bound_ps = max_u64(now_ps, rank->column_ps[lane->direction]);

    if (!hits)
        bound_ps = max_u64(bound_ps, rank->activate_ps + part->rcd_ps);
    for (uint32_t left = banks >> lane->turn | banks << (-lane->turn % MAX_DRAM_BANKS);
         left != 0 && bound_ps < ctl->plan.at_ps; left &= left - 1) {
        unsigned bank = ((unsigned)__builtin_ctz(left) + lane->turn) % MAX_DRAM_BANKS;
        const struct dram_group *group = &rank->groups[flitsim_bank_group(part, bank)];
        uint64_t at_ps = max_u64(bound_ps, group->column_ps[lane->direction]);

        if (!hits)
            at_ps = max_u64(at_ps, activate_ps(ctl, lane, bank) + part->rcd_ps);
        if (at_ps < ctl->plan.at_ps)
            ctl->plan = (struct plan){ .at_ps = at_ps, .lane = lane, .bank = bank };
    }
}

static void consider_lane(struct controller *ctl, struct lane *lane, uint32_t banks,
                          uint64_t now_ps)
{
    if ((banks & lane->hits) != 0)
        consider(ctl, lane, banks & lane->hits, true, now_ps);
    consider(ctl, lane, banks & ~lane->hits, false, now_ps);
}

static void consider_all(struct controller *ctl, enum direction direction, uint64_t now_ps)
{
    for (size_t i = 0; i < ctl->dram->config.ranks; i++) {
        struct lane *lane = &ctl->ranks[i].lanes[direction];

        consider_lane(ctl, lane, lane->waiting, now_ps);
    }
}

/* Marks the banks whose reads have waited through the whole round, unless for a refresh. */
static void end_round(struct controller *ctl, uint64_t now_ps)
{
    for (size_t i = 0; i < ctl->dram->config.ranks; i++) {
        struct lane *lane = &ctl->ranks[i].lanes[READS];
        bool refreshing = lane->rank->activate_ps > now_ps + ctl->dram->part.faw_ps;

        lane->overdue = refreshing ? 0 : lane->unserved;
        lane->unserved = lane->waiting;
        ctl->overdue |= lane->overdue != 0;
    }
}

static void make_plan(struct controller *ctl, uint64_t now_ps)
{
    ctl->plan.at_ps = NEVER;
    if (ctl->overdue) {
        for (size_t i = 0; i < ctl->dram->config.ranks; i++) {
            struct lane *lane = &ctl->ranks[i].lanes[READS];

            consider_lane(ctl, lane, lane->overdue, now_ps);
        }
        if (ctl->plan.at_ps != NEVER)
            return;
        ctl->overdue = false;
    }
    consider_all(ctl, READS, now_ps);
    if (ctl->drain_ps != NEVER)
        consider_all(ctl, WRITES, now_ps);
}

/* Enters the refreshes that have come due. The ranks take turns, evenly spaced. */
static void refresh(struct controller *ctl, uint64_t now_ps)
{
    const struct dram_part *part = &ctl->dram->part;
    uint64_t ranks = ctl->dram->config.ranks;

    /* Of a long idle time, only the last refreshes leave a mark. */
    uint64_t rounds = (now_ps - ctl->refresh_ps) / part->refi_ps;
    if (rounds > 2)
        ctl->refresh_ps += (rounds - 2) * part->refi_ps;

    for (; ctl->refresh_ps <= now_ps; ctl->refresh_ps += part->refi_ps / ranks) {
        struct rank *rank = &ctl->ranks[ctl->refresh_rank++ % ranks];

        flitsim_rank_refresh(&rank->timing, part, ctl->refresh_ps);
        rank->lanes[READS].overdue = 0;
        rank->lanes[READS].hits = 0;
        rank->lanes[WRITES].hits = 0;
    }
    make_plan(ctl, now_ps);
}

static void finish_read(struct dram *dram, struct media_request *request, uint64_t opening_ps,
                        uint64_t now_ps)
{
    request->waited_ps = now_ps - request->waited_ps - opening_ps;
    dram->media.done(dram->media.owner, request, now_ps + dram->part.cl_ps + dram->part.burst_ps);
}

static void finish_write(struct dram *dram, struct media_request *request, uint64_t now_ps)
{
    request->waited_ps = now_ps - request->waited_ps;
    dram->media.done(dram->media.owner, request, now_ps);
}

static bool holds(const struct queue *queue, uint64_t line)
{
    for (const struct fifo_node *node = queue->requests.head; node != NULL; node = node->next) {
        if (CONTAINER_OF(node, struct media_request, node)->scratch == line)
            return true;
    }
    return false;
}

static void enqueue(struct controller *ctl, struct lane *lane, unsigned bank,
                    struct media_request *request, uint64_t now_ps)
{
    struct queue *queue = &lane->queues[bank];
    bool first = queue->count++ == 0;

    flitsim_fifo_push(&queue->requests, &request->node);
    if (first) {
        queue->known_ps = now_ps;
        lane->waiting |= 1U << bank;
    }
    if (row_of(ctl->dram, &request->node) == lane->rank->banks[bank].row)
        find_hit(ctl->dram, lane, bank);
    else if (!first)
        return;
    if (!ctl->overdue && (lane->direction == READS || ctl->drain_ps != NEVER))
        consider_lane(ctl, lane, 1U << bank, now_ps);
}

/* Lets the buffered writes go once there are enough of them to pay for turning the bus. */
static void start_drain(struct controller *ctl, uint64_t now_ps)
{
    if (ctl->drain_ps != NEVER || 4 * ctl->writes < 3 * ctl->dram->config.write_buffer)
        return;
    ctl->drain_ps = now_ps;
    if (!ctl->overdue)
        consider_all(ctl, WRITES, now_ps);
}

/* Takes in the arrivals for which there is room. */
static void admit(struct controller *ctl, uint64_t now_ps)
{
    struct dram *dram = ctl->dram;

    while (!flitsim_fifo_empty(&ctl->arrivals)) {
        struct media_request *request = FIFO_HEAD(&ctl->arrivals, struct media_request);
        if (request->write ? ctl->writes == dram->config.write_buffer
                           : ctl->shared_reads == dram->config.read_queue)
            return;
        flitsim_fifo_pop(&ctl->arrivals);

        unsigned index = bank_of(dram, request->scratch);
        unsigned bank = index & ((1U << dram->bank_bits) - 1);
        struct lane *lanes = ctl->ranks[index >> dram->bank_bits].lanes;

        if (holds(&lanes[WRITES].queues[bank], request->scratch)) {
            dram->buffer_hits++;
            if (request->write)
                finish_write(dram, request, now_ps);
            else
                finish_read(dram, request, 0, now_ps);
        } else if (request->write) {
            struct media_request *copy = flitsim_pool_take(&ctl->spare_writes);

            if (copy == NULL) {
                flitsim_halt_memory(dram->media.sim);
                return;
            }
            copy->scratch = request->scratch;
            ctl->writes++;
            enqueue(ctl, &lanes[WRITES], bank, copy, now_ps);
            start_drain(ctl, now_ps);
            finish_write(dram, request, now_ps);
        } else {
            ctl->shared_reads += lanes[READS].queues[bank].count >= BANK_PLACES;
            enqueue(ctl, &lanes[READS], bank, request, now_ps);
        }
    }
}

/* Opens the row of a bank's first request. Gives the time that this takes when nothing else is
 * going on. */
static uint64_t open_row(struct controller *ctl, struct lane *lane, unsigned bank)
{
    struct dram *dram = ctl->dram;
    struct queue *queue = &lane->queues[bank];

    if (lane->hits >> bank & 1) {
        dram->row_hits++;
        return 0;
    }
    bool conflict = lane->rank->banks[bank].row != 0;
    dram->row_conflicts += conflict;
    dram->row_misses += !conflict;
    queue->passes = 0;
    flitsim_rank_activate(lane->rank, &dram->part, bank, row_of(dram, queue->requests.head),
                          activate_ps(ctl, lane, bank));
    return dram->part.rcd_ps + (conflict ? dram->part.rp_ps : 0);
}

static void carry_out_plan(struct controller *ctl, uint64_t now_ps)
{
    struct dram *dram = ctl->dram;
    struct lane *lane = ctl->plan.lane;
    unsigned bank = ctl->plan.bank;
    struct rank *rank = CONTAINER_OF(lane->rank, struct rank, timing);
    struct queue *queue = &lane->queues[bank];
    const struct column_gaps *gaps = &dram->gaps[lane->direction];
    uint64_t opening_ps = open_row(ctl, lane, bank);

    flitsim_rank_column(lane->rank, &dram->part, bank, gaps, now_ps);
    for (size_t i = 0; i < dram->config.ranks; i++) {
        if (&ctl->ranks[i] != rank)
            flitsim_hold_columns(ctl->ranks[i].timing.column_ps, gaps->other_rank_ps, now_ps);
    }

    struct media_request *request = FIFO_POP(&queue->requests, struct media_request);
    queue->count--;
    lane->waiting &= ~((uint32_t)(queue->count == 0) << bank);
    lane->unserved &= ~(1U << bank);
    lane->overdue &= ~(1U << bank);
    lane->turn = (bank + 1) % MAX_DRAM_BANKS;
    find_hit(dram, &rank->lanes[READS], bank);
    find_hit(dram, &rank->lanes[WRITES], bank);

    if (lane->direction == READS) {
        ctl->shared_reads -= queue->count >= BANK_PLACES;
        finish_read(dram, request, opening_ps, now_ps);
    } else {
        flitsim_pool_give(&ctl->spare_writes, request);
        if (4 * --ctl->writes <= dram->config.write_buffer)
            ctl->drain_ps = NEVER;
    }
}

/* Takes in what it can, and sleeps until the planned command or a refresh that comes before it. */
static void settle(struct controller *ctl, uint64_t now_ps)
{
    admit(ctl, now_ps);
    if (ctl->plan.at_ps != NEVER)
        flitsim_timer_set_by(&ctl->dram->media.sim->clock, &ctl->timer,
                             min_u64(ctl->plan.at_ps, ctl->refresh_ps));
}

static void wake(struct timer *timer)
{
    struct controller *ctl = CONTAINER_OF(timer, struct controller, timer);
    uint64_t now_ps = flitsim_now(ctl->dram->media.sim);

    if (UNLIKELY(ctl->refresh_ps <= now_ps)) {
        refresh(ctl, now_ps);
    } else if (ctl->plan.at_ps == now_ps) { /* not so if an arrival has entered the refresh */
        carry_out_plan(ctl, now_ps);
        if (++ctl->bursts % BURSTS_PER_ROUND == 0)
            end_round(ctl, now_ps);
        make_plan(ctl, now_ps);
    }
    settle(ctl, now_ps);
}

static void submit(struct media *media, struct media_request *request)
{
    struct dram *dram = CONTAINER_OF(media, struct dram, media);
    uint64_t now_ps = flitsim_now(media->sim);
    uint64_t line = request->address >> LINE_SHIFT;
    struct controller *ctl = &dram->controllers[flitsim_deal(line, dram->bus_count)];

    request->scratch = line / dram->bus_count;
    request->waited_ps = now_ps;
    flitsim_fifo_push(&ctl->arrivals, &request->node);
    if (UNLIKELY(ctl->refresh_ps <= now_ps))
        refresh(ctl, now_ps);
    settle(ctl, now_ps);
}

static void get_stats(const struct media *media, struct media_stats *stats)
{
    const struct dram *dram = CONTAINER_OF(media, struct dram, media);
    uint64_t bursts = dram->row_hits + dram->row_misses + dram->row_conflicts;

    *stats = (struct media_stats){
        .busy_ps = bursts * dram->part.burst_ps / dram->bus_count,
        .resource = "data buses",
        .counter_count = 4,
        .counters = { { "row_hits", dram->row_hits },
                      { "row_misses", dram->row_misses },
                      { "row_conflicts", dram->row_conflicts },
                      { "write_buffer_hits", dram->buffer_hits } },
    };
}

static bool init_controller(struct controller *ctl, struct dram *dram, struct arena *arena)
{
    const struct media_config *config = &dram->config;

    *ctl = (struct controller){
        .timer = flitsim_timer(wake),
        .dram = dram,
        .ranks = ARENA_ARRAY(arena, struct rank, config->ranks),
        .plan = { .at_ps = NEVER },
        .spare_writes = POOL_OF(struct media_request, arena),
        .drain_ps = NEVER,
        .refresh_ps = config->refresh ? dram->part.refi_ps / config->ranks : NEVER,
    };
    if (ctl->ranks == NULL)
        return false;
    for (struct rank *rank = ctl->ranks; rank < ctl->ranks + config->ranks; rank++) {
        rank->lanes[READS] = (struct lane){ .direction = READS, .rank = &rank->timing };
        rank->lanes[WRITES] = (struct lane){ .direction = WRITES, .rank = &rank->timing };
    }
    return true;
}

struct media *flitsim_dram_new(struct arena *arena, const struct media_config *config)
{
    const struct dram_part *part = config->part;
    struct dram *dram = ARENA_NEW(arena, struct dram);

    if (dram == NULL)
        return NULL;
    *dram = (struct dram){
        .media = { .submit = submit, .stats = get_stats },
        .config = *config,
        .part = *part,
        .gaps = { flitsim_dram_gaps(part, READS), flitsim_dram_gaps(part, WRITES) },
        .group_bits = log2_u64(part->bank_groups),
        .column_bits = log2_u64(part->row_bytes / LINE_BYTES),
        .bank_bits = log2_u64(part->bank_groups * part->banks_per_group),
        .bus_count = config->channels * part->subchannels,
    };
    dram->row_shift = dram->column_bits + dram->bank_bits + log2_u64(config->ranks);
    dram->controllers = ARENA_ARRAY(arena, struct controller, dram->bus_count);
    if (dram->controllers == NULL)
        return NULL;
    for (size_t i = 0; i < dram->bus_count; i++) {
        if (!init_controller(&dram->controllers[i], dram, arena))
            return NULL;
    }
    return &dram->media;
}
