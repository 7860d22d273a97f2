/* Makes a link, takes it down and up, and audits it. Its traffic is in transmit.c. */
#include <inttypes.h>

#include "genz/link/internal.h"

static uint64_t word_time(const struct genz_link_config *config)
{
    static const struct {
        uint64_t data_bits, line_bits;
    } blocks[] = { [ENCODING_128B_130B] = { 128, 130 }, [ENCODING_64B_66B] = { 64, 66 } };
    uint64_t line_bits = (UINT64_C(32) << WORD_TIME_SHIFT) / blocks[config->encoding].data_bits *
                         blocks[config->encoding].line_bits;

    return line_bits * SECOND / (config->lanes * config->transfers_per_s);
}

static bool init_port(struct genz_link *link, size_t side)
{
    struct sim *sim = link->fabric->sim;
    struct genz_port *port = &link->ports[side];
    const char *noise_name = side == 0 ? "noise down" : "noise up";

    *port = (struct genz_port){
        .link = link,
        .peer = &link->ports[1 - side],
        .tick_ps = NS,
        .arriving = flitsim_genz_conveyor(flitsim_genz_port_arrive),
        .timer = flitsim_timer(flitsim_genz_port_wake),
        .channels = ARENA_ARRAY(&sim->arena, struct genz_channel, link->config.vcs),
        .noise = flitsim_noise(link->config.bit_error_rate,
                               flitsim_random_stream(sim->seed, link->name, noise_name)),
    };
    return port->channels != NULL;
}

struct genz_link *flitsim_genz_link_new(struct genz_fabric *fabric, const char *name,
                                        const struct genz_link_config *config)
{
    struct genz_link *link = ARENA_NEW(&fabric->sim->arena, struct genz_link);

    if (link == NULL)
        return NULL;
    link->fabric = fabric;
    link->clock = &fabric->sim->clock;
    link->name = name;
    link->config = *config;
    link->word_time = word_time(config);
    link->delay_ps = config->port_latency_ps + config->flight_time_ps;
    link->buffer_ps = GENZ_TRANSMIT_BUFFER_BYTES / 4 * link->word_time >> WORD_TIME_SHIFT;
    return init_port(link, 0) && init_port(link, 1) ? link : NULL;
}

static void lose_all(struct genz_port *port, struct fifo *parcels)
{
    for (; !flitsim_fifo_empty(parcels); port->stats.lost++)
        flitsim_genz_parcel_free(port->link->fabric, FIFO_POP(parcels, struct genz_parcel));
}

/* The wire's time is counted when a packet enters the transmit buffer. */
static void forget_unsent_time(struct genz_port *port)
{
    uint64_t now_ps = port->link->clock->now_ps;

    if (port->free_ps > now_ps)
        port->stats.busy_ps -= min_u64(port->free_ps - now_ps, port->stats.busy_ps);
    port->free_ps = 0;
}

static void empty_port(struct genz_port *port)
{
    struct genz_link *link = port->link;

    for (size_t vc = 0; vc < link->config.vcs; vc++) {
        struct genz_channel *channel = &port->channels[vc];

        lose_all(port, &channel->queue);
        channel->next_returned = channel->next_taken;
        channel->in_use = 0;
    }
    lose_all(port, &port->peer->arriving.parcels);
    port->queued_vcs = 0;
    forget_unsent_time(port);
    flitsim_timer_cancel(link->clock, &port->timer);
    flitsim_timer_cancel(link->clock, &port->peer->arriving.timer);
}

void flitsim_genz_link_set_fault(struct genz_link *link, enum genz_link_fault fault, bool present)
{
    bool was_up = flitsim_genz_link_is_up(link);

    link->faults = present ? link->faults | fault : link->faults & ~(unsigned)fault;
    if (flitsim_genz_link_is_up(link) == was_up)
        return;
    if (was_up) {
        link->epoch++;
        empty_port(&link->ports[0]);
        empty_port(&link->ports[1]);
    }
    if (link->taps != NULL)
        flitsim_genz_tap_tell_state(link);
    for (size_t side = 0; side < COUNT_OF(link->ports); side++)
        link->ports[side].user.link_changed(link->ports[side].user.part);
}

void flitsim_genz_link_audit(const struct genz_link *link)
{
    for (size_t side = 0; side < COUNT_OF(link->ports); side++) {
        const struct genz_port *port = &link->ports[side];

        for (size_t vc = 0; vc < link->config.vcs; vc++)
            if (port->channels[vc].in_use > 0)
                flitsim_violation(link->fabric->sim, "credits", port->peer->user.name,
                                  "credit leak: %s never returned %" PRIu32 " of its %" PRIu64
                                  " credits for VC %zu to %s",
                                  port->peer->user.name, port->channels[vc].in_use,
                                  link->config.credits, vc, port->user.name);
    }
}
