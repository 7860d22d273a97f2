/* The life of a link: building it, retraining, failure, and the audit at the end. */
#include "cxl/link/link.h"

#include <inttypes.h>

#include "cxl/link/internal.h"

bool flitsim_fabric_init(struct fabric *fabric, struct sim *sim, bool bytes)
{
    *fabric = (struct fabric){
        .sim = sim,
        .bytes = bytes,
        .parcels = POOL_OF(struct parcel, &sim->arena),
        .io_parcels = POOL_OF(struct io_parcel, &sim->arena),
    };
    return flitsim_planner_init(&fabric->planner, &sim->arena);
}

static bool init_port(struct link *link, struct shape shape, uint64_t beats_on_wire)
{
    const struct link_config *config = &link->config;
    struct sim *sim = link->fabric->sim;
    struct port *port = &link->ports[shape.direction];
    struct shape inbound = flitsim_reversed(shape);
    const char *noise_name = shape.direction == DOWN ? "noise down" : "noise up";

    port->io = ARENA_NEW(&sim->arena, struct io_port);
    if (port->io == NULL)
        return false;
    flitsim_io_port_init(port->io, &(struct io_port_setup){ .sim = sim,
                                                            .parcels = &link->fabric->io_parcels,
                                                            .direction = shape.direction,
                                                            .header_credits = config->credits });
    port->link = link;
    port->peer = &link->ports[inbound.direction];
    port->sim = sim;
    port->fabric = link->fabric;
    port->direction = shape.direction;
    port->llcrd_due_ps = NEVER;
    port->noise = flitsim_noise(config->bit_error_rate,
                                flitsim_random_stream(sim->seed, link->name, noise_name));
    port->unpacker.direction = inbound.direction;
    port->unpacker.multi_header = config->multi_header;
    FOR_EACH_CHANNEL (channel, inbound)
        port->credits.owed[channel] = (uint32_t)config->credits;

    /* The time-out must outlast a round trip, however long the link is. */
    struct flit_record *buffer =
        shape.bytes ? ARENA_ARRAY(&sim->arena, struct flit_record, config->retry_buffer) : NULL;
    port->retry = flitsim_retry(buffer, (unsigned)config->retry_buffer,
                                max_u64(LEAST_RETRY_TIMEOUT_FLITS, 4 * beats_on_wire));

    return (buffer != NULL || !shape.bytes) &&
           flitsim_packer_init(&port->packer, &link->fabric->planner, shape, config->multi_header);
}

static void start(struct link *link)
{
    link->up = true;
    link->rebook_before_ps = NEVER;
    flitsim_link_wake(link, link->shape);
}

static void resume(struct timer *retrained)
{
    struct link *link = CONTAINER_OF(retrained, struct link, retrained);

    for (size_t i = 0; i < DIRECTION_COUNT; i++)
        flitsim_retry_phy_up(&link->ports[i].retry);
    start(link);
}

struct link *flitsim_link_new(struct fabric *fabric, const char *name,
                              const struct link_config *config, unsigned channels)
{
    struct arena *arena = &fabric->sim->arena;
    struct link *link = ARENA_NEW(arena, struct link);

    if (link == NULL)
        return NULL;
    link->fabric = fabric;
    link->clock = &fabric->sim->clock;
    link->name = name;
    link->config = *config;
    link->shape = (struct shape){ DOWN, channels, fabric->bytes || config->bit_error_rate > 0 };
    link->crc16 = flitsim_crc16_best();
    link->grid = flitsim_grid(config);
    link->latency_ps =
        flitsim_grid_ps(link->grid.flit_time) + config->port_latency_ps + config->flight_time_ps;
    link->llcrd_delay_ps = flitsim_grid_ps(LLCRD_TIMER_FLITS * link->grid.flit_time);
    link->transmit = flitsim_timer(flitsim_transmit_for(link->shape));
    link->first_free = flitsim_grid_find(&link->grid, link->clock->now_ps);
    link->retrained = flitsim_timer(resume);

    uint64_t beats_on_wire = (link->latency_ps << GRID_FRACTION_BITS) / link->grid.flit_time + 2;
    link->busy_beats = (uint32_t)(beats_on_wire * 2 / 3);
    link->wire.arrival = flitsim_timer(flitsim_receive_for(link->shape));
    link->wire.mask = (uint32_t)next_power_of_two(beats_on_wire) - 1;
    link->wire.beats = ARENA_ARRAY(arena, struct beat, link->wire.mask + 1);

    if (link->wire.beats == NULL || !init_port(link, link->shape, beats_on_wire) ||
        !init_port(link, flitsim_reversed(link->shape), beats_on_wire))
        return NULL;
    start(link);
    return link;
}

static void stop(struct link *link)
{
    link->up = false;
    link->rebook_before_ps = 0;
    link->wire.length = 0;
    flitsim_timer_cancel(link->clock, &link->transmit);
    flitsim_timer_cancel(link->clock, &link->wire.arrival);
    for (size_t i = 0; i < DIRECTION_COUNT; i++)
        flitsim_retry_phy_down(&link->ports[i].retry);
}

void flitsim_link_retrain(struct link *link)
{
    struct sim *sim = link->fabric->sim;

    stop(link);
    link->retrains++;
    flitsim_timer_set(&sim->clock, &link->retrained,
                      flitsim_now(sim) + link->config.retrain_time_ps);
}

void flitsim_link_fail(struct link *link)
{
    stop(link);
    link->failed = true;
    for (size_t i = 0; i < DIRECTION_COUNT; i++) {
        const struct port_user *user = &link->ports[i].user;
        if (user->link_changed != NULL)
            user->link_changed(user->part, false);
    }
}

void flitsim_link_clear_stats(struct link *link)
{
    link->retrains = 0;
    for (size_t i = 0; i < DIRECTION_COUNT; i++) {
        link->ports[i].stats = (struct flit_stats){ 0 };
        link->ports[i].packer.stats = (struct packer_stats){ 0 };
    }
}

static const struct port *sender_of(const struct link *link, unsigned channel)
{
    return &link->ports[channel / CHANNELS_PER_DIRECTION];
}

void flitsim_link_audit(struct link *link)
{
    for (unsigned channel = 0; channel < CHANNEL_COUNT && !link->failed; channel++) {
        const struct port *sender = sender_of(link, channel);
        uint32_t granted = sender->peer->credits.granted[channel];

        if (sender->credits.usable[channel] < granted)
            flitsim_violation(
                sender->sim, "credits", link->name,
                "credit leak: %s never returned %" PRIu32 " of its %" PRIu64 " %s credits to %s",
                sender->peer->user.name, granted - sender->credits.usable[channel],
                link->config.credits, flitsim_channels[channel].name, sender->user.name);
    }
}

void flitsim_link_describe_waits(const struct link *link, struct text *text)
{
    for (unsigned channel = 0; channel < CHANNEL_COUNT && !link->failed; channel++) {
        const struct port *sender = sender_of(link, channel);
        uint32_t waiting = flitsim_queue_unpacked(&sender->packer.queues[channel]);

        if (waiting > 0)
            flitsim_text_printf(
                text, "; %s has %" PRIu32 " %s waiting on %s for %s from %s", sender->user.name,
                waiting, flitsim_channels[channel].name, link->name,
                sender->credits.usable[channel] == 0 ? "credits" : "acknowledgments",
                sender->peer->user.name);
    }
}
