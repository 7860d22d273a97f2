#include "cxl/cache/pipe.h"

static void deliver_first(struct timer *timer)
{
    struct pipe *pipe = CONTAINER_OF(timer, struct pipe, timer);
    struct parcel *parcel = FIFO_POP(&pipe->parcels, struct parcel);

    if (!flitsim_fifo_empty(&pipe->parcels))
        flitsim_timer_set(pipe->clock, timer, FIFO_HEAD(&pipe->parcels, struct parcel)->due_ps);
    flitsim_journey_mark(parcel->journey, pipe->config.stage, pipe->clock->now_ps);
    pipe->config.deliver(pipe->config.owner, parcel);
}

void flitsim_pipe_init(struct pipe *pipe, struct clock *clock, const struct pipe_config *config)
{
    double byte_ps = config->bytes_per_s > 0 ? (double)SECOND / (double)config->bytes_per_s : 0;

    *pipe = (struct pipe){
        .config = *config,
        .clock = clock,
        .timer = flitsim_timer(deliver_first),
        .message_ps = { PIPE_HEADER_BYTES * byte_ps, (PIPE_HEADER_BYTES + LINE_BYTES) * byte_ps },
    };
}

void flitsim_pipe_send(struct pipe *pipe, struct parcel *parcel, uint64_t ready_ps)
{
    double message_ps = pipe->message_ps[flitsim_carries_data(parcel->message.channel)];
    double start_ps = pipe->free_ps > (double)ready_ps ? pipe->free_ps : (double)ready_ps;

    pipe->free_ps = start_ps + message_ps;
    pipe->busy_ps += message_ps;
    pipe->messages++;
    parcel->due_ps = max_u64((uint64_t)pipe->free_ps, ready_ps) + pipe->config.latency_ps;
    flitsim_fifo_push(&pipe->parcels, &parcel->node);
    flitsim_timer_set_by(pipe->clock, &pipe->timer, parcel->due_ps);
}

void flitsim_parcels_take(struct fifo *parcels, unsigned cache, struct fifo *taken)
{
    struct fifo all = *parcels;

    *parcels = (struct fifo){ 0 };
    while (!flitsim_fifo_empty(&all)) {
        struct parcel *parcel = FIFO_POP(&all, struct parcel);

        flitsim_fifo_push(parcel->cache == cache ? taken : parcels, &parcel->node);
    }
}

void flitsim_pipe_take(struct pipe *pipe, unsigned cache, struct fifo *taken)
{
    const struct fifo_node *first = pipe->parcels.head;

    flitsim_parcels_take(&pipe->parcels, cache, taken);
    if (pipe->parcels.head == first)
        return;
    if (flitsim_fifo_empty(&pipe->parcels))
        flitsim_timer_cancel(pipe->clock, &pipe->timer);
    else
        flitsim_timer_set(pipe->clock, &pipe->timer,
                          FIFO_HEAD(&pipe->parcels, struct parcel)->due_ps);
}
