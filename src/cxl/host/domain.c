/* The topology of a domain, and the ways of its messages. */
#include "cxl/host/domain.h"

#include "cxl/host/home.h"
#include "cxl/host/isolation.h"

/* Without a snoop filter, the same structure only finds the requests in progress. */
#define UNFILTERED_ENTRIES (4 * QUEUE_IDS)
#define UNFILTERED_WAYS 16U

const struct memory_range *flitsim_domain_range(const struct domain *domain, uint64_t address)
{
    const struct memory_range *first = domain->ranges;

    for (size_t count = domain->range_count; count > 1; count -= count / 2)
        first += first[count / 2].base <= address ? count / 2 : 0;
    return address - first->base < first->size_bytes ? first : NULL;
}

const char *flitsim_domain_part_at(const void *domain, uint64_t address)
{
    return flitsim_domain_range(domain, address)->name;
}

/* To a cache */

/* The Home agent's delay is spent here, in the cache's own socket. */
static void hand_over(struct attachment *to, struct parcel *parcel)
{
    struct socket *socket = to->socket;
    uint64_t ready_ps = flitsim_now(socket->host->sim) + socket->config.latency_ps;

    flitsim_journey_mark(parcel->journey, STAGE_HOST, ready_ps);
    if (UNLIKELY(to->has_stand_in))
        flitsim_stand_in_receive(to, parcel);
    else if (to->port != NULL)
        flitsim_port_send(to->port, parcel, ready_ps);
    else
        flitsim_pipe_send(&to->to_core, parcel, ready_ps);
}

void flitsim_domain_send(struct socket *from, struct attachment *to, struct parcel *parcel)
{
    parcel->cache = (uint8_t)to->number;
    if (LIKELY(from == to->socket))
        hand_over(to, parcel);
    else
        flitsim_pipe_send(&from->links[to->socket->number], parcel, flitsim_now(from->host->sim));
}

static void reach_core(void *owner, struct parcel *parcel)
{
    flitsim_agent_receive(((struct attachment *)owner)->core, parcel);
}

/* To a Home agent */

static void enter_socket(void *owner, struct parcel *parcel)
{
    struct attachment *from = owner;
    struct socket *socket = from->socket;
    struct domain *domain = socket->domain;
    const struct socket *home =
        domain->socket_count > 1 ? flitsim_home_for(domain, &parcel->message) : NULL;

    parcel->cache = (uint8_t)from->number;
    if (LIKELY(home == NULL || home == socket))
        flitsim_home_receive(domain, parcel);
    else
        flitsim_pipe_send(&socket->links[home->number], parcel, flitsim_now(socket->host->sim));
}

static void cross_socket_link(void *owner, struct parcel *parcel)
{
    struct domain *domain = owner;

    if (parcel->message.channel < flitsim_first_channel(UP))
        hand_over(domain->caches[parcel->cache], parcel);
    else
        flitsim_home_receive(domain, parcel);
}

static void take_from_link(struct port *port, const struct message *message)
{
    flitsim_port_release(port, message->channel);
    if (UNLIKELY(flitsim_has_poison(message, D2H_DATA)))
        flitsim_port_notify(port, NOTICE_CACHE_POISON);
}

/* The host has room for all that a device may have in flight, so it takes each message at once. */
ALL_INLINED static void leave_link(void *part, struct parcel *parcel)
{
    take_from_link(((struct attachment *)part)->port, &parcel->message);
    enter_socket(part, parcel);
}

static void leave_link_with_care(void *part, struct parcel *parcel)
{
    struct attachment *from = part;
    struct message *message = &parcel->message;

    take_from_link(from->port, message);
    if (from->is_viral && flitsim_carries_data(message->channel)) {
        flitsim_message_set(message, flitsim_poison_field(message->channel), 1);
        flitsim_line_ruin(message->data);
    }
    if (from->settling && message->channel == D2H_REQ)
        flitsim_fifo_push(&from->held, &parcel->node);
    else
        enter_socket(from, parcel);
}

void flitsim_domain_follow_state(struct attachment *device)
{
    device->has_stand_in = device->link_is_down || device->settling;
    device->user->receive =
        device->is_viral || device->settling ? leave_link_with_care : leave_link;
    while (!device->settling && !flitsim_fifo_empty(&device->held))
        enter_socket(device, FIFO_POP(&device->held, struct parcel));
}

ALL_INLINED static void foresee(void *part, const struct message *message)
{
    if (message->channel == D2H_REQ)
        flitsim_filter_prefetch(&((struct attachment *)part)->socket->filter,
                                flitsim_message_get(message, D2H_REQ_ADDR) << LINE_SHIFT);
}

static void leave_core(void *owner, struct parcel *parcel, uint64_t ready_ps)
{
    flitsim_pipe_send(&((struct attachment *)owner)->from_core, parcel, ready_ps);
}

static bool is_discarded(const struct monitor *monitor, unsigned uqid)
{
    const struct domain *domain = CONTAINER_OF(monitor, const struct domain, monitor);

    return uqid < domain->transactions_made && flitsim_home_discards(&domain->by_uqid[uqid]->line);
}

/* Building */

struct domain *flitsim_domain_new(struct fabric *fabric, size_t socket_count, size_t most_ranges)
{
    struct arena *arena = &fabric->sim->arena;
    struct domain *domain = ARENA_NEW(arena, struct domain);

    if (domain == NULL || !flitsim_monitor_init(&domain->monitor, fabric->sim) ||
        !flitsim_arena_defer(arena, flitsim_map_free, &domain->lost))
        return NULL;
    domain->monitor.is_discarded = is_discarded;
    domain->chores = POOL_OF(struct chore, arena);
    domain->fabric = fabric;
    domain->sockets = ARENA_ARRAY(arena, struct socket, socket_count);
    domain->socket_count = socket_count;
    domain->ranges = ARENA_ARRAY(arena, struct memory_range, most_ranges);
    return domain->sockets != NULL && domain->ranges != NULL ? domain : NULL;
}

bool flitsim_domain_add_socket(struct domain *domain, size_t number, struct host *host,
                               const struct home_config *config, const struct habits *habits)
{
    struct socket *socket = &domain->sockets[number];
    struct sim *sim = host->sim;
    bool filtered = config->filter_entries > 0;

    socket->domain = domain;
    socket->host = host;
    socket->number = number;
    socket->config = *config;
    socket->links = ARENA_ARRAY(&sim->arena, struct pipe, domain->socket_count);
    flitsim_chooser_init(&socket->chooser, &flitsim_home_protocol, habits, sim->seed, host->name);
    flitsim_delay_line_init(&socket->refused, &sim->clock, flitsim_release_to_issuer, NULL);
    return socket->links != NULL &&
           flitsim_arena_defer(&sim->arena, flitsim_map_free, &socket->grants) &&
           flitsim_filter_init(&socket->filter, sim,
                               filtered ? config->filter_entries : UNFILTERED_ENTRIES,
                               filtered ? config->filter_ways : UNFILTERED_WAYS);
}

void flitsim_domain_link(struct socket *a, struct socket *b,
                         const struct socket_link_config *config)
{
    struct clock *clock = &a->host->sim->clock;
    struct pipe_config pipe = { config->latency_ps, config->bytes_per_s, STAGE_SOCKET,
                                cross_socket_link, a->domain };

    flitsim_pipe_init(&a->links[b->number], clock, &pipe);
    flitsim_pipe_init(&b->links[a->number], clock, &pipe);
}

static void attach(struct socket *socket, struct attachment *attachment, const struct agent *cache)
{
    attachment->socket = socket;
    attachment->number = cache->number;
    socket->domain->caches[cache->number] = attachment;
    socket->domain->active_caches |= UINT64_C(1) << cache->number;
}

struct attachment *flitsim_domain_add_device(struct socket *socket, struct port *port,
                                             const struct agent *cache)
{
    struct attachment *attachment = ARENA_NEW(&port->sim->arena, struct attachment);

    if (attachment == NULL)
        return NULL;
    attach(socket, attachment, cache);
    attachment->port = port;
    attachment->user = &port->user;
    port->user = (struct port_user){
        .part = attachment,
        .name = socket->host->name,
        .receive = leave_link,
        .link_changed = flitsim_isolation_link_changed,
        .foresee = foresee,
    };
    flitsim_pipe_init(&attachment->from_core, &port->sim->clock,
                      &(struct pipe_config){ 0, 0, STAGE_HOST, enter_socket, attachment });
    return attachment;
}

void flitsim_domain_add_range(struct domain *domain, struct memory_range range)
{
    assert(domain->range_count == 0 || domain->ranges[domain->range_count - 1].base < range.base);
    domain->ranges[domain->range_count++] = range;
}

struct agent *flitsim_domain_add_core(struct socket *socket, const char *name,
                                      const struct cache_config *cache, bool random_choices)
{
    struct sim *sim = socket->host->sim;
    struct attachment *attachment = ARENA_NEW(&sim->arena, struct attachment);
    struct agent_setup setup = {
        .name = name,
        .cache = *cache,
        .habits.random_choices = random_choices,
        .fabric = socket->domain->fabric,
        .monitor = &socket->domain->monitor,
        .send = leave_core,
        .owner = attachment,
    };
    struct agent *core = attachment != NULL ? flitsim_agent_new(&setup) : NULL;

    if (core == NULL)
        return NULL;
    attach(socket, attachment, core);
    attachment->core = core;
    flitsim_pipe_init(&attachment->to_core, &sim->clock,
                      &(struct pipe_config){ 0, 0, STAGE_HOST, reach_core, attachment });
    flitsim_pipe_init(&attachment->from_core, &sim->clock,
                      &(struct pipe_config){ 0, 0, STAGE_HOST, enter_socket, attachment });
    return core;
}
