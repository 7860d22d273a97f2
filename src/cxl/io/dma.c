#include "cxl/io/dma.h"

#include "cxl/wire/atomic_op.h"
#include "sim/line_order.h"

struct dma {
    struct memory memory;
    struct dma_setup setup;
    struct sim *sim;
    struct timer timer;
    struct fifo queue; /* accesses that have not gone */
    struct pool bursts;
    uint64_t open_reads;     /* non-posted requests, so AtomicOps too */
    struct line_order lines; /* of those */
};

/* The accesses that share a TLP. */
struct burst {
    struct io_request request; /* of a write, only the header and the journey count */
    struct dma *dma;
    struct fifo accesses;
    uint64_t address; /* of the first byte */
    size_t size_bytes;
    uint8_t data[]; /* DWs; it has room for the longest read */
};

static bool is_posted(const struct access *access)
{
    return access->write && access->operation != OP_ATOMIC;
}

static void wake(struct dma *dma)
{
    if (!flitsim_fifo_empty(&dma->queue))
        flitsim_timer_set_by(
            &dma->sim->clock, &dma->timer,
            max_u64(FIFO_HEAD(&dma->queue, struct access)->due_ps, flitsim_now(dma->sim)));
}

/* Completing */

static void finish(struct burst *burst, struct access *access, enum access_result result)
{
    if (result == ACCESS_DONE)
        flitsim_journey_follow(&access->journey, &burst->request.journey);
    access->result = result;
    access->complete(access);
}

static void fail(struct burst *burst)
{
    while (!flitsim_fifo_empty(&burst->accesses))
        finish(burst, FIFO_POP(&burst->accesses, struct access), ACCESS_UNREACHABLE);
    flitsim_pool_give(&burst->dma->bursts, burst);
}

static void complete_write(struct io_parcel *parcel, bool acknowledged)
{
    struct burst *burst = parcel->owner;
    struct dma *dma = burst->dma;

    if (!acknowledged) {
        fail(burst);
        return;
    }
    burst->request.journey = parcel->journey;
    flitsim_journey_mark(&burst->request.journey, dma->setup.is_mmio ? STAGE_DOWN : STAGE_UP,
                         flitsim_now(dma->sim));
    while (!flitsim_fifo_empty(&burst->accesses))
        finish(burst, FIFO_POP(&burst->accesses, struct access), ACCESS_DONE);
    flitsim_pool_give(&dma->bursts, burst);
}

static enum access_result result_of(const struct io_request *request, size_t line)
{
    switch (request->result) {
    case IO_DONE:
    case IO_POISONED:
        return request->poisoned_lines >> line & 1 ? ACCESS_POISONED : ACCESS_DONE;
    case IO_TIMED_OUT:
    case IO_NO_LINK:
        return ACCESS_UNREACHABLE;
    default:
        return ACCESS_REFUSED;
    }
}

static void complete_read(struct io_request *request)
{
    struct burst *burst = CONTAINER_OF(request, struct burst, request);
    struct dma *dma = burst->dma;
    size_t skipped = burst->address % LINE_BYTES / DW_BYTES * DW_BYTES;
    size_t line_bytes = min_u64(request->received_bytes, LINE_BYTES - skipped);

    dma->open_reads--;
    for (size_t line = 0; !flitsim_fifo_empty(&burst->accesses); line++) {
        struct access *access = FIFO_POP(&burst->accesses, struct access);

        (void)flitsim_line_order_leave(&dma->lines, access->claim);
        memset(access->data, 0, LINE_BYTES);
        if (line * LINE_BYTES < request->received_bytes)
            memcpy(access->data + skipped, burst->data + line * LINE_BYTES, line_bytes);
        if (result_of(request, line) == ACCESS_POISONED)
            flitsim_line_ruin(access->data);
        finish(burst, access, result_of(request, line));
    }
    flitsim_pool_give(&dma->bursts, burst);
    wake(dma);
}

/* Sending */

static bool may_send(const struct dma *dma, const struct access *access)
{
    return *dma->setup.enabled &&
           (access->operation != OP_ATOMIC || dma->setup.transactor->settings.atomic_ops);
}

static bool must_wait(struct dma *dma, const struct access *access)
{
    const struct request_config *config = &dma->setup.requests;

    if (dma->open_reads == 0)
        return false;
    if (config->ordered && (access->write || config->ordered_loads))
        return true;

    const struct line_claim *claim = *flitsim_line_order_find(&dma->lines, access->address);

    return claim != NULL && (access->write || claim->writing);
}

static size_t most_bytes(const struct dma *dma, const struct access *first)
{
    const struct io_settings *settings = &dma->setup.transactor->settings;

    if (dma->setup.is_mmio || first->mask != WHOLE_LINE || first->operation == OP_ATOMIC)
        return 0;
    if (first->write)
        return settings->max_payload_bytes;
    return dma->setup.requests.ordered_loads ? 0 : settings->max_read_bytes;
}

static bool next_joins(struct dma *dma, const struct burst *burst, const struct access *first)
{
    if (flitsim_fifo_empty(&dma->queue) || burst->size_bytes >= most_bytes(dma, first))
        return false;

    const struct access *next = FIFO_HEAD(&dma->queue, struct access);

    return next->address == burst->address + burst->size_bytes &&
           next->address % TLP_PAGE_BYTES != 0 && next->mask == WHOLE_LINE &&
           next->operation == first->operation && !must_wait(dma, next);
}

/* Takes the first access of the queue, and those that can share its TLP. Returns when that leaves.
 */
static uint64_t gather(struct dma *dma, struct burst *burst)
{
    const struct access *first = FIFO_HEAD(&dma->queue, struct access);
    unsigned skipped = (unsigned)__builtin_ctzll(first->mask);
    uint64_t ready_ps = flitsim_now(dma->sim);

    burst->dma = dma;
    burst->accesses = (struct fifo){ 0 };
    burst->address = first->address + skipped;
    burst->size_bytes = 0;
    do {
        struct access *access = FIFO_POP(&dma->queue, struct access);
        unsigned size_bytes = (unsigned)__builtin_popcountll(access->mask);

        assert(access->mask == flitsim_ones(size_bytes) << skipped);
        burst->size_bytes += size_bytes;
        ready_ps = max_u64(ready_ps, access->due_ps);
        flitsim_fifo_push(&burst->accesses, &access->node);
    } while (next_joins(dma, burst, first));

    for (struct fifo_node *node = burst->accesses.head; node != NULL; node = node->next)
        flitsim_journey_mark(&CONTAINER_OF(node, struct access, node)->journey, STAGE_ORDER_WAIT,
                             ready_ps);
    flitsim_journey_begin(&burst->request.journey, ready_ps);
    return ready_ps;
}

static struct tlp_header header_of(const struct dma *dma, struct burst *burst)
{
    const struct dma_setup *setup = &dma->setup;
    const struct access *first = FIFO_HEAD(&burst->accesses, struct access);
    uint64_t offset = setup->offset + (setup->is_mmio ? *setup->bar : 0);
    bool is_atomic = first->operation == OP_ATOMIC;
    struct tlp_header header =
        is_atomic ? flitsim_atomic_op_pack(first->atomic, first->address + offset, burst->data)
                  : flitsim_tlp_memory(first->write ? TLP_MWR : TLP_MRD, burst->address + offset,
                                       burst->size_bytes);

    flitsim_tlp_set(&header, TLP_AT, setup->translated ? AT_TRANSLATED : AT_UNTRANSLATED);
    flitsim_tlp_set(&header, TLP_RO,
                    setup->requests.relaxed && setup->transactor->settings.relaxed_ordering &&
                        !is_atomic);
    return header;
}

static void send_write(struct dma *dma, struct burst *burst, uint64_t ready_ps)
{
    struct transactor *transactor = dma->setup.transactor;
    struct io_parcel *parcel = flitsim_io_parcel_new(transactor->port, header_of(dma, burst));
    size_t skipped = burst->address % LINE_BYTES / DW_BYTES * DW_BYTES;

    if (parcel == NULL)
        return;

    size_t line_bytes = min_u64(flitsim_tlp_payload_bytes(&parcel->tlp.header), LINE_BYTES);
    uint8_t *payload = parcel->tlp.payload;

    for (struct fifo_node *node = burst->accesses.head; node != NULL; node = node->next) {
        const struct access *access = CONTAINER_OF(node, struct access, node);
        uint8_t line[LINE_BYTES] = { 0 };

        flitsim_line_merge(line, access->data, access->mask);
        memcpy(payload, line + skipped, line_bytes);
        payload += line_bytes;
    }
    parcel->settled = complete_write;
    parcel->owner = burst;
    parcel->journey = burst->request.journey;
    flitsim_io_post(transactor, parcel, ready_ps);
}

static void send_read(struct dma *dma, struct burst *burst, uint64_t ready_ps)
{
    struct io_request *request = &burst->request;

    for (struct fifo_node *node = burst->accesses.head; node != NULL; node = node->next)
        if (!flitsim_line_order_enter(&dma->lines, CONTAINER_OF(node, struct access, node)))
            return; /* memory has run out */
    request->header = header_of(dma, burst);
    request->data = burst->data;
    request->ready_ps = ready_ps;
    request->complete = complete_read;
    dma->open_reads++;
    flitsim_io_request(dma->setup.transactor, request);
}

static void send_due(struct timer *timer)
{
    struct dma *dma = CONTAINER_OF(timer, struct dma, timer);

    while (!flitsim_fifo_empty(&dma->queue) && !dma->sim->clock.halted) {
        const struct access *first = FIFO_HEAD(&dma->queue, struct access);

        if (first->due_ps > flitsim_now(dma->sim)) {
            wake(dma);
            return;
        }
        if (must_wait(dma, first))
            return;

        struct burst *burst = flitsim_pool_take(&dma->bursts);

        if (burst == NULL) {
            flitsim_halt_memory(dma->sim);
            return;
        }

        uint64_t ready_ps = gather(dma, burst);

        if (!may_send(dma, first))
            fail(burst);
        else if (is_posted(first))
            send_write(dma, burst, ready_ps);
        else
            send_read(dma, burst, ready_ps);
    }
}

static void submit(struct memory *memory, struct access *access)
{
    struct dma *dma = CONTAINER_OF(memory, struct dma, memory);
    bool was_empty = flitsim_fifo_empty(&dma->queue);

    access->due_ps = flitsim_now(dma->sim) + dma->setup.latency_ps;
    flitsim_journey_mark(&access->journey, flitsim_io_stage(dma->setup.transactor), access->due_ps);
    flitsim_fifo_push(&dma->queue, &access->node);
    if (was_empty)
        wake(dma);
}

struct memory *flitsim_dma_new(const struct dma_setup *setup)
{
    struct sim *sim = setup->transactor->sim;
    struct dma *dma = ARENA_NEW(&sim->arena, struct dma);

    if (dma == NULL)
        return NULL;
    dma->memory.submit = submit;
    dma->setup = *setup;
    dma->sim = sim;
    dma->timer = flitsim_timer(send_due);
    dma->bursts = POOL_OF(struct burst, &sim->arena);
    dma->bursts.object_bytes += setup->is_mmio ? LINE_BYTES : TLP_MOST_PAYLOAD_BYTES;
    flitsim_line_order_init(&dma->lines, sim);
    return &dma->memory;
}
