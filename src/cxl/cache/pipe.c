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
