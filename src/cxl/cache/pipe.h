/* A path inside a host, or between its sockets, that carries messages in order. */
#ifndef FLITSIM_CXL_CACHE_PIPE_H
#define FLITSIM_CXL_CACHE_PIPE_H

#include "cxl/link/parcel.h"
#include "sim/clock.h"

/* What a message takes of a pipe's bandwidth, besides its data. Illustrative. */
#define PIPE_HEADER_BYTES 16U

struct pipe_config {
    uint64_t latency_ps;
    uint64_t bytes_per_s; /* 0 for no limit */
    enum stage stage;     /* to which its time counts */
    void (*deliver)(void *owner, struct parcel *parcel);
    void *owner;
};

/* Its senders bound the number of messages. */
struct pipe {
    struct pipe_config config;
    struct clock *clock;
    struct timer timer;
    struct fifo parcels;
    double message_ps[2]; /* without data, and with */
    double free_ps;

    uint64_t messages;
    double busy_ps;
};

void flitsim_pipe_init(struct pipe *pipe, struct clock *clock, const struct pipe_config *config);

/* The parcel enters at `ready_ps`, which is not in the past, or behind those before it. */
void flitsim_pipe_send(struct pipe *pipe, struct parcel *parcel, uint64_t ready_ps);

/* Takes out the messages from or for one cache, and adds them to `taken`. */
void flitsim_pipe_take(struct pipe *pipe, unsigned cache, struct fifo *taken);

/* The same for any list of parcels. */
void flitsim_parcels_take(struct fifo *parcels, unsigned cache, struct fifo *taken);

#endif
