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
    };
    return flitsim_planner_init(&fabric->planner, &sim->arena);
}

static bool init_port(struct link *link, enum direction direction, unsigned channels)
{
    const struct link_config *config = &link->config;
    struct sim *sim = link->fabric->sim;
    struct port *port = &link->ports[direction];
    uint64_t flits_on_wire = (link->latency_ps << GRID_FRACTION_BITS) / link->grid.flit_time + 2;
    uint32_t wire_entries = (uint32_t)next_power_of_two(flits_on_wire);
    const char *noise_name = direction == DOWN ? "noise down" : "noise up";

    port->link = link;
    port->peer = &link->ports[flitsim_opposite(direction)];
    port->sim = sim;
    port->parcels = &link->fabric->parcels;
    port->direction = direction;
    port->transmit = flitsim_timer(flitsim_port_transmit);
    port->first_free = flitsim_grid_find(&link->grid, flitsim_now(sim));
    port->rebook_before_ps = NEVER;
    port->llcrd_due_ps = NEVER;
    port->wire.arrival = flitsim_timer(flitsim_wire_arrive);
    port->wire.flits = ARENA_ARRAY(&sim->arena, struct flit_in_flight, wire_entries);
    port->wire.mask = wire_entries - 1;
    port->noise = flitsim_noise(config->bit_error_rate,
                                flitsim_random_stream(sim->seed, link->name, noise_name));
    port->unpacker.direction = flitsim_opposite(direction);
    port->unpacker.multi_header = config->multi_header;

    unsigned first = flitsim_first_channel(flitsim_opposite(direction));
    for (unsigned channel = first; channel < first + CHANNELS_PER_DIRECTION; channel++) {
        port->credits.buffers[channel] = channels >> channel & 1 ? (uint32_t)config->credits : 0;
        flitsim_credits_owe(&port->credits, channel, port->credits.buffers[channel]);
    }

    /* The time-out must outlast a round trip, however long the link is. */
    struct flit_record *buffer =
        link->bytes ? ARENA_ARRAY(&sim->arena, struct flit_record, config->retry_buffer) : NULL;
    port->retry = flitsim_retry(buffer, (unsigned)config->retry_buffer,
                                max_u64(LEAST_RETRY_TIMEOUT_FLITS, 4 * flits_on_wire));

    return port->wire.flits != NULL && (buffer != NULL || !link->bytes) &&
           flitsim_packer_init(&port->packer, &link->fabric->planner, direction, channels,
                               config->multi_header);
}

static void resume(struct timer *retrained)
{
    struct link *link = CONTAINER_OF(retrained, struct link, retrained);

    for (size_t i = 0; i < DIRECTION_COUNT; i++) {
        link->ports[i].phase = link->ports[i].phase_after_retrain;
        flitsim_retry_phy_up(&link->ports[i].retry);
        flitsim_port_wake(&link->ports[i]);
    }
}

struct link *flitsim_link_new(struct fabric *fabric, const char *name,
                              const struct link_config *config, unsigned channels)
{
    struct link *link = ARENA_NEW(&fabric->sim->arena, struct link);

    if (link == NULL)
        return NULL;
    link->fabric = fabric;
    link->name = name;
    link->config = *config;
    link->bytes = fabric->bytes || config->bit_error_rate > 0;
    link->crc16 = flitsim_crc16_best();
    link->grid = flitsim_grid(config);
    link->latency_ps =
        flitsim_grid_ps(link->grid.flit_time) + config->port_latency_ps + config->flight_time_ps;
    link->llcrd_delay_ps = flitsim_grid_ps(LLCRD_TIMER_FLITS * link->grid.flit_time);
    link->retrained = flitsim_timer(resume);

    if (!init_port(link, DOWN, channels) || !init_port(link, UP, channels))
        return NULL;
    flitsim_port_wake(&link->ports[DOWN]);
    flitsim_port_wake(&link->ports[UP]);
    return link;
}

static void stop(struct link *link)
{
    struct clock *clock = &link->fabric->sim->clock;

    for (size_t i = 0; i < DIRECTION_COUNT; i++) {
        struct port *port = &link->ports[i];
        port->phase_after_retrain = port->phase;
        port->phase = PORT_DOWN;
        port->rebook_before_ps = NEVER;
        port->wire.length = 0;
        flitsim_timer_cancel(clock, &port->transmit);
        flitsim_timer_cancel(clock, &port->wire.arrival);
        flitsim_retry_phy_down(&port->retry);
    }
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
        if (user->link_failed != NULL)
            user->link_failed(user->part);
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
        const struct credits *held = &sender->peer->credits;
        uint32_t known =
            sender->credits.usable[channel] + held->occupied[channel] + held->owed[channel];

        if (known < held->buffers[channel])
            flitsim_violation(
                sender->sim, "credits", link->name,
                "credit leak: %s never returned %" PRIu32 " of its %" PRIu32 " %s credits to %s",
                sender->peer->user.name, held->buffers[channel] - known, held->buffers[channel],
                flitsim_channels[channel].name, sender->user.name);
    }
}

void flitsim_link_describe_waits(const struct link *link, struct text *text)
{
    for (unsigned channel = 0; channel < CHANNEL_COUNT && !link->failed; channel++) {
        const struct port *sender = sender_of(link, channel);
        uint32_t waiting = sender->packer.queues[channel].length;

        if (waiting > 0)
            flitsim_text_printf(
                text, "; %s has %" PRIu32 " %s waiting on %s for %s from %s", sender->user.name,
                waiting, flitsim_channels[channel].name, link->name,
                sender->credits.usable[channel] == 0 ? "credits" : "acknowledgments",
                sender->peer->user.name);
    }
}
