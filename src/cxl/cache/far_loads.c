#include "cxl/cache/far_loads.h"

struct far_loads {
    struct memory memory;
    struct monitor *monitor;
    const char *agent;
    struct memory *path;
    struct pool tickets;
};

/* The path gets a copy of each load, so that its completion comes here first. */
struct ticket {
    struct access copy;
    struct access *original;
    struct far_loads *loads;
    struct watch watch;
};

static void complete(struct access *copy)
{
    struct ticket *ticket = CONTAINER_OF(copy, struct ticket, copy);
    struct far_loads *loads = ticket->loads;
    struct access *original = ticket->original;

    if (copy->result == ACCESS_DONE)
        flitsim_monitor_delivered(loads->monitor, loads->agent, copy, &ticket->watch);
    flitsim_monitor_unwatch(loads->monitor, &ticket->watch);
    original->result = copy->result;
    original->journey = copy->journey;
    memcpy(original->data, copy->data, LINE_BYTES);
    flitsim_pool_give(&loads->tickets, ticket);
    original->complete(original);
}

static void submit(struct memory *memory, struct access *access)
{
    struct far_loads *loads = CONTAINER_OF(memory, struct far_loads, memory);

    if (flitsim_is_store(access->operation) ||
        !flitsim_monitor_is_shared(loads->monitor, access->address)) {
        flitsim_submit(loads->path, access);
        return;
    }

    struct ticket *ticket = flitsim_pool_take(&loads->tickets);

    if (ticket == NULL) {
        flitsim_halt_memory(loads->monitor->sim);
        return;
    }
    ticket->copy = *access;
    ticket->copy.complete = complete;
    ticket->original = access;
    ticket->loads = loads;
    flitsim_monitor_watch(loads->monitor, &ticket->watch, access->address);
    flitsim_submit(loads->path, &ticket->copy);
}

struct memory *flitsim_far_loads_new(struct monitor *monitor, const char *agent,
                                     struct memory *path)
{
    struct arena *arena = &monitor->sim->arena;
    struct far_loads *loads = ARENA_NEW(arena, struct far_loads);

    if (loads == NULL)
        return NULL;
    *loads = (struct far_loads){ { submit }, monitor, agent, path, POOL_OF(struct ticket, arena) };
    return &loads->memory;
}
