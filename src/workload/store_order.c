#include "workload/store_order.h"

#include "base/pool.h"

#define BUCKET_BITS 10

/* The cache gets a copy of each access, so that its completion comes here first. */
struct ticket {
    struct access copy;
    struct access *original;
    struct store_order *order;
    struct ticket *older; /* in a ring of those that are not complete */
    struct ticket *newer;
};

struct store_order {
    struct ticket ring; /* its `newer` is the oldest */
    struct memory memory;
    struct sim *sim;
    struct memory *cache;
    struct order rules;
    struct pool tickets;
    struct fifo held;                        /* copies */
    uint32_t held_counts[1U << BUCKET_BITS]; /* by a hash of the line, to spare most searches */
};

static uint32_t *held_count(struct store_order *order, uint64_t address)
{
    return &order->held_counts[address * GOLDEN_RATIO_64 >> (64 - BUCKET_BITS)];
}

static bool holds_line(struct store_order *order, uint64_t address)
{
    if (*held_count(order, address) == 0)
        return false;
    for (struct fifo_node *node = order->held.head; node != NULL; node = node->next)
        if (CONTAINER_OF(node, struct access, node)->address == address)
            return true;
    return false;
}

static bool must_wait(const struct store_order *order, const struct access *copy)
{
    return (copy->write || order->rules.loads) && copy != &order->ring.newer->copy;
}

static void release(struct store_order *order)
{
    while (!flitsim_fifo_empty(&order->held) &&
           !must_wait(order, FIFO_HEAD(&order->held, struct access))) {
        struct access *copy = FIFO_POP(&order->held, struct access);

        --*held_count(order, copy->address);
        flitsim_journey_mark(&copy->journey, STAGE_ORDER_WAIT, flitsim_now(order->sim));
        flitsim_submit(order->cache, copy);
    }
}

static void complete(struct access *copy)
{
    struct ticket *ticket = CONTAINER_OF(copy, struct ticket, copy);
    struct store_order *order = ticket->order;
    struct access *original = ticket->original;

    original->result = copy->result;
    original->journey = copy->journey;
    memcpy(original->data, copy->data, LINE_BYTES);
    ticket->older->newer = ticket->newer;
    ticket->newer->older = ticket->older;
    flitsim_pool_give(&order->tickets, ticket);
    release(order);
    original->complete(original);
}

static void complete_prefetch(struct access *copy)
{
    struct ticket *ticket = CONTAINER_OF(copy, struct ticket, copy);

    flitsim_pool_give(&ticket->order->tickets, ticket);
}

static struct ticket *take_ticket(struct store_order *order, struct access *original)
{
    struct ticket *ticket = flitsim_pool_take(&order->tickets);

    if (UNLIKELY(ticket == NULL)) {
        flitsim_halt_memory(order->sim);
        return NULL;
    }
    ticket->copy = *original;
    ticket->copy.complete = complete;
    ticket->original = original;
    ticket->order = order;
    return ticket;
}

static bool is_worth_prefetching(const struct store_order *order, const struct access *access)
{
    if (access->write)
        return access->operation == OP_STORE || access->operation == OP_ATOMIC;
    return order->rules.loads && flitsim_is_load(access->operation) &&
           access->operation != OP_LOAD_UNCACHED;
}

static void prefetch_line(struct store_order *order, struct access *access)
{
    struct ticket *ticket = take_ticket(order, access);

    if (ticket == NULL)
        return;
    ticket->copy.complete = complete_prefetch;
    ticket->copy.operation = access->write ? OP_PREFETCH_OWN : access->operation;
    ticket->copy.mask = WHOLE_LINE;
    ticket->copy.write = false;
    flitsim_submit(order->cache, &ticket->copy);
}

static void submit(struct memory *memory, struct access *access)
{
    struct store_order *order = CONTAINER_OF(memory, struct store_order, memory);
    struct ticket *ticket = take_ticket(order, access);

    if (ticket == NULL)
        return;
    ticket->newer = &order->ring;
    ticket->older = order->ring.older;
    ticket->older->newer = ticket;
    order->ring.older = ticket;

    if (!must_wait(order, &ticket->copy) && !holds_line(order, access->address)) {
        flitsim_submit(order->cache, &ticket->copy);
        return;
    }
    ++*held_count(order, access->address);
    flitsim_fifo_push(&order->held, &ticket->copy.node);
    if (order->rules.prefetch && is_worth_prefetching(order, access))
        prefetch_line(order, access);
}

struct memory *flitsim_store_order_new(struct sim *sim, struct memory *cache, struct order rules)
{
    struct store_order *order = ARENA_NEW(&sim->arena, struct store_order);

    if (order == NULL)
        return NULL;
    order->ring.older = &order->ring;
    order->ring.newer = &order->ring;
    order->memory.submit = submit;
    order->sim = sim;
    order->cache = cache;
    order->rules = rules;
    order->tickets = POOL_OF(struct ticket, &sim->arena);
    return &order->memory;
}
