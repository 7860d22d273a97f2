/* DRAM: a controller for each data bus, with an open-page policy.
 *
 * Requests enter in order, as there is room, and then wait by bank, where row hits go first. A
 * controller has one timer, set for the command that it has planned. */
#include "media/dram.h"

#include "media/models.h"

/* A bank has places of its own for this many reads, and looks this far for a row hit. */
#define BANK_PLACES 8U

/* Row hits pass the oldest request of a bank only so many times. */
#define MAX_PASSES 16U

static uint64_t line_of(const struct fifo_node *node)
{
    return CONTAINER_OF(node, struct media_request, node)->scratch;
}

static uint64_t row_of(const struct dram *dram, uint64_t line)
{
    return (line >> dram->row_shift) + 1;
}

/* The rank, the bank in its group and the group, from the high bits to the low. */
static unsigned bank_of(const struct dram *dram, uint64_t line)
{
    uint64_t banks = dram->bus_banks;
    uint64_t groups = dram->part.bank_groups;

    if (dram->config.mapping == MAPPING_ROWS)
        return (unsigned)(line >> dram->column_bits & (banks - 1));

    uint64_t group = line + flitsim_scatter(line >> dram->group_bits, groups);
    uint64_t rest = (line >> dram->column_bits) ^ flitsim_scatter(line >> dram->row_shift, banks);
    return (unsigned)((rest & (banks - groups)) | (group & (groups - 1)));
}

static uint16_t *row_count(struct dram_controller *ctl, unsigned bank, uint64_t row)
{
    return &ctl->row_counts[(row << ctl->dram->bank_bits | bank) % DRAM_ROW_COUNTS];
}

/* Brings a row hit to the front of a queue, if it has one that may go first. */
static void find_hit(const struct dram *dram, struct dram_lane *lane, unsigned bank)
{
    struct dram_queue *queue = &lane->queues[bank];
    struct fifo_node *before = queue->requests.head;
    uint64_t row = lane->rank->banks[bank].row;

    if (before == NULL)
        return;
    if (row_of(dram, line_of(before)) == row) {
        lane->hits |= 1U << bank;
        return;
    }
    if (queue->passes >= MAX_PASSES)
        return;
    for (unsigned i = 1; i < BANK_PLACES && before->next != NULL; i++, before = before->next) {
        struct fifo_node *node = before->next;

        if (row_of(dram, line_of(node)) != row)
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

static bool holds(const struct dram_queue *queue, uint64_t line)
{
    for (const struct fifo_node *node = queue->requests.head; node != NULL; node = node->next) {
        if (line_of(node) == line)
            return true;
    }
    return false;
}

static inline void enqueue(struct dram_controller *ctl, struct dram_lane *lane, unsigned bank,
                           struct media_request *request, uint64_t now_ps)
{
    struct dram_queue *queue = &lane->queues[bank];
    bool first = queue->count++ == 0;
    bool hit = row_of(ctl->dram, request->scratch) == lane->rank->banks[bank].row;

    flitsim_fifo_push(&queue->requests, &request->node);
    if (first) {
        queue->known_ps = now_ps;
        lane->waiting |= 1U << bank;
    }
    if (hit)
        find_hit(ctl->dram, lane, bank);
    if (first || hit)
        flitsim_dram_offer(ctl, lane, bank, now_ps);
}

/* All reads take the same time from here, and writes none, so the times never step back. */
static void finish(struct dram *dram, struct media_request *request, uint64_t opening_ps,
                   uint64_t now_ps)
{
    uint64_t data_ps = request->write ? 0 : dram->part.cl_ps + dram->part.burst_ps;

    request->waited_ps = now_ps - request->waited_ps - opening_ps;
    dram->media.done(dram->media.owner, request, now_ps + data_ps);
}

/* Writes are held back until the buffer is three quarters full, and then go until it is down to a
 * quarter: turning the bus is dear. */
static void buffer_write(struct dram_controller *ctl, struct dram_lane *lane, unsigned bank,
                         struct media_request *request, uint64_t now_ps)
{
    struct dram *dram = ctl->dram;
    struct media_request *copy = flitsim_pool_take(&ctl->spare_writes);

    if (copy == NULL) {
        flitsim_halt_memory(dram->media.sim);
        return;
    }
    copy->address = request->address;
    copy->scratch = request->scratch;
    enqueue(ctl, lane, bank, copy, now_ps);
    ctl->writes++;
    if (ctl->allowed_ps[DRAM_WRITE] == NEVER && 4 * ctl->writes >= 3 * dram->config.write_buffer) {
        ctl->allowed_ps[DRAM_WRITE] = now_ps;
        flitsim_dram_plan(ctl, now_ps);
    }
    finish(dram, request, 0, now_ps);
}

RARELY_RUN static void tell_of_write(struct dram_controller *ctl, uint64_t address)
{
    struct media *media = &ctl->dram->media;

    ctl->emptying &= ctl->writes > 1;
    media->witness->leaving(media->witness, address);
    media->witness->written(media->witness, address, flitsim_now(media->sim));
}

static void release_write(struct dram_controller *ctl, struct media_request *copy)
{
    if (UNLIKELY(ctl->dram->media.witness != NULL))
        tell_of_write(ctl, copy->address);
    flitsim_pool_give(&ctl->spare_writes, copy);
    ctl->writes--;
    if (4 * ctl->writes <= ctl->dram->config.write_buffer && !ctl->emptying)
        ctl->allowed_ps[DRAM_WRITE] = NEVER;
}

static bool has_room(const struct dram_controller *ctl, const struct media_request *request)
{
    const struct media_config *config = &ctl->dram->config;
    const uint64_t places[] = { config->read_queue - ctl->shared_reads,
                                config->write_buffer - ctl->writes };

    return places[request->write] != 0;
}

static void admit(struct dram_controller *ctl, struct media_request *request, uint64_t now_ps)
{
    struct dram *dram = ctl->dram;
    unsigned index = bank_of(dram, request->scratch);
    unsigned bank = index & ((1U << dram->bank_bits) - 1);
    struct dram_lane *reads = &ctl->lanes[DRAM_READ][index >> dram->bank_bits];
    struct dram_lane *writes = &ctl->lanes[DRAM_WRITE][index >> dram->bank_bits];
    uint16_t *count = row_count(ctl, bank, row_of(dram, request->scratch));

    if (*count != 0 && holds(&writes->queues[bank], request->scratch)) {
        dram->buffer_hits++;
        finish(dram, request, 0, now_ps);
        return;
    }
    ++*count;
    if (request->write) {
        buffer_write(ctl, writes, bank, request, now_ps);
    } else {
        ctl->shared_reads += reads->queues[bank].count >= BANK_PLACES;
        enqueue(ctl, reads, bank, request, now_ps);
    }
}

/* Opens the row of a bank's first request. Gives the time that this takes on an idle rank. */
static uint64_t open_row(struct dram_controller *ctl, struct dram_lane *lane, unsigned bank)
{
    struct dram *dram = ctl->dram;
    struct dram_queue *queue = &lane->queues[bank];

    if (lane->hits >> bank & 1) {
        dram->row_hits++;
        return 0;
    }
    bool conflict = lane->rank->banks[bank].row != 0;
    dram->row_conflicts += conflict;
    dram->row_misses += !conflict;
    queue->passes = 0;
    flitsim_rank_activate(lane->rank, &dram->part, bank,
                          row_of(dram, line_of(queue->requests.head)),
                          flitsim_dram_activate_ps(ctl, lane, bank));
    return dram->part.rcd_ps + conflict * dram->part.rp_ps;
}

/* Takes the first request of a bank, whose row is open, and looks for more hits on that row. */
static struct media_request *dequeue(struct dram_controller *ctl, struct dram_lane *lane,
                                     unsigned bank)
{
    struct dram_queue *queue = &lane->queues[bank];
    struct media_request *request = FIFO_POP(&queue->requests, struct media_request);
    ptrdiff_t rank = lane - ctl->lanes[lane->direction];
    struct dram_lane *reads = &ctl->lanes[DRAM_READ][rank];
    struct dram_lane *writes = &ctl->lanes[DRAM_WRITE][rank];

    queue->count--;
    lane->waiting &= ~((uint32_t)(queue->count == 0) << bank);
    lane->turn = (bank + 1) % MAX_DRAM_BANKS;
    reads->hits &= ~(1U << bank);
    writes->hits &= ~(1U << bank);
    if (--*row_count(ctl, bank, lane->rank->banks[bank].row) != 0) {
        find_hit(ctl->dram, reads, bank);
        find_hit(ctl->dram, writes, bank);
    }
    return request;
}

static void carry_out_plan(struct dram_controller *ctl, uint64_t now_ps)
{
    struct dram *dram = ctl->dram;
    struct dram_lane *lane = ctl->plan.lane;
    unsigned bank = ctl->plan.bank;
    const struct column_gaps *gaps = &dram->gaps[lane->direction];
    uint64_t opening_ps = open_row(ctl, lane, bank);

    flitsim_rank_column(lane->rank, &dram->part, bank, gaps, now_ps);
    for (size_t i = 0; i < dram->config.ranks; i++) {
        if (&ctl->ranks[i] != lane->rank)
            flitsim_hold_columns(ctl->ranks[i].column_ps, gaps->other_rank_ps, now_ps);
    }
    ctl->direction = lane->direction;
    ctl->bursts++;

    struct media_request *request = dequeue(ctl, lane, bank);
    if (lane->direction == DRAM_WRITE) {
        release_write(ctl, request);
    } else {
        ctl->shared_reads -= lane->queues[bank].count >= BANK_PLACES;
        finish(dram, request, opening_ps, now_ps);
    }
    flitsim_dram_plan(ctl, now_ps);
}

/* Enters the refreshes that have come due. The ranks take turns, evenly spaced. */
static void refresh(struct dram_controller *ctl, uint64_t now_ps)
{
    const struct dram_part *part = &ctl->dram->part;
    uint64_t ranks = ctl->dram->config.ranks;

    /* They count from time zero, so that no result depends on how long the boot took. */
    uint64_t first_ps = ctl->dram->media.sim->zero_ps + part->refi_ps / ranks;
    ctl->refresh_ps = max_u64(ctl->refresh_ps, first_ps);

    /* Of a long idle time, only the last refreshes leave a mark. */
    uint64_t rounds = (max_u64(now_ps, ctl->refresh_ps) - ctl->refresh_ps) / part->refi_ps;
    if (rounds > 2)
        ctl->refresh_ps += (rounds - 2) * part->refi_ps;

    for (; ctl->refresh_ps <= now_ps; ctl->refresh_ps += part->refi_ps / ranks) {
        uint64_t rank = ctl->refresh_rank++ % ranks;

        flitsim_rank_refresh(&ctl->ranks[rank], part, ctl->refresh_ps);
        ctl->lanes[DRAM_READ][rank].hits = 0;
        ctl->lanes[DRAM_WRITE][rank].hits = 0;
    }
    flitsim_dram_plan(ctl, now_ps);
}

/* A refresh gets an event only if it comes before a planned command. */
static void set_timer(struct dram_controller *ctl)
{
    if (ctl->plan.at_ps != NEVER)
        flitsim_timer_set_by(&ctl->dram->media.sim->clock, &ctl->timer,
                             min_u64(ctl->plan.at_ps, ctl->refresh_ps));
}

static void wake(struct timer *timer)
{
    struct dram_controller *ctl = CONTAINER_OF(timer, struct dram_controller, timer);
    uint64_t now_ps = flitsim_now(ctl->dram->media.sim);

    if (UNLIKELY(ctl->refresh_ps <= now_ps))
        refresh(ctl, now_ps);
    else if (ctl->plan.at_ps == now_ps) /* an arrival may have put the plan off */
        carry_out_plan(ctl, now_ps);
    while (!flitsim_fifo_empty(&ctl->arrivals) &&
           has_room(ctl, FIFO_HEAD(&ctl->arrivals, struct media_request)))
        admit(ctl, FIFO_POP(&ctl->arrivals, struct media_request), now_ps);
    set_timer(ctl);
}

static void submit(struct media *media, struct media_request *request)
{
    struct dram *dram = CONTAINER_OF(media, struct dram, media);
    uint64_t now_ps = flitsim_now(media->sim);
    uint64_t line = request->address >> LINE_SHIFT;
    struct dram_controller *ctl = &dram->controllers[flitsim_deal(line, dram->bus_count)];

    request->scratch = line / dram->bus_count;
    request->waited_ps = now_ps;
    if (!flitsim_fifo_empty(&ctl->arrivals) || !has_room(ctl, request)) {
        flitsim_fifo_push(&ctl->arrivals, &request->node);
        return;
    }
    if (UNLIKELY(ctl->refresh_ps <= now_ps))
        refresh(ctl, now_ps);
    admit(ctl, request, now_ps);
    set_timer(ctl);
}

/* All the writes of the line's bus go. */
static void write_out(struct media *media, uint64_t address)
{
    struct dram *dram = CONTAINER_OF(media, struct dram, media);
    uint64_t now_ps = flitsim_now(media->sim);
    struct dram_controller *ctl =
        &dram->controllers[flitsim_deal(address >> LINE_SHIFT, dram->bus_count)];

    ctl->emptying = ctl->writes > 0;
    if (!ctl->emptying || ctl->allowed_ps[DRAM_WRITE] != NEVER)
        return;
    if (ctl->refresh_ps <= now_ps)
        refresh(ctl, now_ps);
    ctl->allowed_ps[DRAM_WRITE] = now_ps;
    flitsim_dram_plan(ctl, now_ps);
    set_timer(ctl);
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

/* The controller is zeroed, and its tables stay untouched until they are used. */
static bool init_controller(struct dram_controller *ctl, struct dram *dram, struct arena *arena)
{
    uint64_t ranks = dram->config.ranks;

    ctl->timer = flitsim_timer(wake);
    ctl->dram = dram;
    ctl->plan.at_ps = NEVER;
    ctl->allowed_ps[DRAM_WRITE] = NEVER;
    ctl->spare_writes = POOL_OF(struct media_request, arena);
    ctl->refresh_ps = dram->config.refresh ? dram->part.refi_ps / ranks : NEVER;
    ctl->ranks = ARENA_ARRAY(arena, struct dram_rank, ranks);
    for (unsigned direction = 0; direction < DRAM_DIRECTIONS; direction++) {
        struct dram_lane *lanes = ARENA_ARRAY(arena, struct dram_lane, ranks);

        if (lanes == NULL || ctl->ranks == NULL)
            return false;
        for (size_t i = 0; i < ranks; i++) {
            lanes[i].direction = (enum dram_direction)direction;
            lanes[i].rank = &ctl->ranks[i];
        }
        ctl->lanes[direction] = lanes;
    }
    return true;
}

struct media *flitsim_dram_new(struct arena *arena, const struct media_config *config)
{
    const struct dram_part *part = config->part;
    uint64_t rank_banks = part->bank_groups * part->banks_per_group;
    struct dram *dram = ARENA_NEW(arena, struct dram);

    if (dram == NULL)
        return NULL;
    *dram = (struct dram){
        .media = { .submit = submit, .stats = get_stats, .write_out = write_out },
        .config = *config,
        .part = *part,
        .gaps = { flitsim_dram_gaps(part, DRAM_READ), flitsim_dram_gaps(part, DRAM_WRITE) },
        .group_bits = log2_u64(part->bank_groups),
        .column_bits = log2_u64(part->row_bytes / LINE_BYTES),
        .bank_bits = log2_u64(rank_banks),
        .bus_banks = config->ranks * rank_banks,
        .bus_count = config->channels * part->subchannels,
    };
    dram->row_shift = dram->column_bits + log2_u64(dram->bus_banks);
    dram->controllers = ARENA_ARRAY(arena, struct dram_controller, dram->bus_count);
    if (dram->controllers == NULL)
        return NULL;
    for (size_t i = 0; i < dram->bus_count; i++) {
        if (!init_controller(&dram->controllers[i], dram, arena))
            return NULL;
    }
    return &dram->media;
}
