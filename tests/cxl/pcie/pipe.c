#include "cxl/pcie/pipe.h"

#include <stdlib.h>

#include "support/test.h"

#define MOST_EVENTS 20000000U

/* The wire */

static void wake(void *link)
{
    struct end *end = link;
    struct sim *sim = &end->pipe->sim;

    if (end->pipe->carries) {
        flitsim_timer_set_by(
            &sim->clock, &end->send_timer,
            max_u64(flitsim_io_ready_ps(&end->port), max_u64(end->free_ps, flitsim_now(sim))));
    }
}

static void inspect(struct end *end, uint8_t *piece)
{
    struct pipe *pipe = end->pipe;
    uint8_t clean[IO_PIECE_BYTES];
    struct frame frame;

    memcpy(clean, piece, sizeof(clean));
    for (size_t at = 0; flitsim_deframe(&end->tapped, clean, &at, &frame);) {
        assert_true(frame.crc_ok);
        if (pipe->tap != NULL && pipe->tap(end, &frame)) {
            assert_true(at > 0);
            piece[at - 1] ^= 1;
        }
    }
    if (pipe->damage != NULL)
        pipe->damage(end, piece);
}

static void send_piece(struct timer *timer)
{
    struct end *end = CONTAINER_OF(timer, struct end, send_timer);
    struct clock *clock = &end->pipe->sim.clock;

    if (flitsim_io_ready_ps(&end->port) <= clock->now_ps) {
        struct piece *piece = &end->in_flight[end->pieces_sent++ % MOST_IN_FLIGHT];

        end->free_ps = clock->now_ps + PIECE_PS;
        piece->arrives_ps = clock->now_ps + PIPE_LATENCY_PS;
        flitsim_io_fill(&end->port, piece->bytes);
        inspect(end, piece->bytes);
        flitsim_timer_set_by(clock, &end->arrival_timer, piece->arrives_ps);
    }
    wake(end);
}

static void deliver_piece(struct timer *timer)
{
    struct end *end = CONTAINER_OF(timer, struct end, arrival_timer);
    const struct piece *piece = &end->in_flight[end->pieces_arrived++ % MOST_IN_FLIGHT];

    if (end->pieces_arrived < end->pieces_sent) {
        flitsim_timer_set(&end->pipe->sim.clock, timer,
                          end->in_flight[end->pieces_arrived % MOST_IN_FLIGHT].arrives_ps);
    }
    flitsim_io_take(&end->other->port, piece->bytes);
}

static void empty_wire(struct end *end)
{
    end->pipe->carries = false;
    end->pieces_arrived = end->pieces_sent;
    flitsim_deframer_restart(&end->tapped);
    flitsim_timer_cancel(&end->pipe->sim.clock, &end->send_timer);
    flitsim_timer_cancel(&end->pipe->sim.clock, &end->arrival_timer);
}

void pipe_up(struct pipe *pipe)
{
    const struct io_timing timing = { PIECE_PS, PIPE_LATENCY_PS, UINT64_C(32000000000) };

    pipe->carries = true;
    flitsim_io_start(&pipe->host.port, &timing);
    flitsim_io_start(&pipe->device.port, &timing);
    wake(&pipe->host);
    wake(&pipe->device);
}

void pipe_down(struct pipe *pipe)
{
    flitsim_timer_cancel(&pipe->sim.clock, &pipe->recovery_timer);
    empty_wire(&pipe->host);
    empty_wire(&pipe->device);
    flitsim_io_stop(&pipe->host.port);
    flitsim_io_stop(&pipe->device.port);
}

void pipe_retrain(struct pipe *pipe)
{
    pipe->retrains++;
    empty_wire(&pipe->host);
    empty_wire(&pipe->device);
    flitsim_io_pause(&pipe->host.port);
    flitsim_io_pause(&pipe->device.port);
    flitsim_timer_set(&pipe->sim.clock, &pipe->recovery_timer,
                      flitsim_now(&pipe->sim) + RECOVERY_PS);
}

static void retrain(void *link)
{
    pipe_retrain(((struct end *)link)->pipe);
}

static void end_recovery(struct timer *timer)
{
    pipe_up(CONTAINER_OF(timer, struct pipe, recovery_timer));
}

/* The ends */

struct tlp_header numbered_tlp(enum credit_class class, unsigned number, size_t payload_bytes)
{
    struct tlp_header header =
        flitsim_tlp_memory(class == POSTED ? TLP_MWR : TLP_MRD, number % 2 * TIB, payload_bytes);

    if (class == COMPLETION) {
        header = flitsim_tlp_completion(&header, CPL_SUCCESS, 0, payload_bytes);
        flitsim_tlp_set_tag(&header, number % 4);
    }
    flitsim_tlp_set(&header, TLP_REQUESTER, number);
    return header;
}

unsigned number_of(const struct tlp_header *header)
{
    return (unsigned)flitsim_tlp_get(header, TLP_REQUESTER);
}

static uint8_t payload_byte(const struct tlp_header *header, size_t index)
{
    return (uint8_t)(number_of(header) + index * index);
}

static void count_settled(struct io_parcel *parcel, bool acknowledged)
{
    struct end *end = parcel->owner;

    end->acknowledged += acknowledged;
    end->lost += !acknowledged;
}

void end_send(struct end *end, struct tlp_header header)
{
    struct io_parcel *parcel = flitsim_io_parcel_new(&end->port, header);

    assert_non_null(parcel);
    for (size_t i = 0; i < flitsim_tlp_payload_bytes(&header); i++)
        parcel->tlp.payload[i] = payload_byte(&header, i);
    parcel->settled = count_settled;
    parcel->owner = end;
    flitsim_io_send(&end->port, parcel, flitsim_now(&end->pipe->sim));
}

static void receive(void *part, struct io_parcel *parcel)
{
    struct end *end = part;
    const struct tlp_header *header = &parcel->tlp.header;
    unsigned wrong = 0;

    for (size_t i = flitsim_tlp_payload_bytes(header); i-- > 0;)
        wrong += parcel->tlp.payload[i] != payload_byte(header, i);
    assert_int_equal(wrong, 0);
    assert_true(end->count < MOST_RECORDED);
    end->headers[end->count++] = *header;
    if (end->hoards[flitsim_tlp_class(header)])
        flitsim_fifo_push(&end->hoard, &parcel->node);
    else
        flitsim_io_release(&end->port, parcel);
}

void end_release_hoard(struct end *end)
{
    memset(end->hoards, 0, sizeof(end->hoards));
    while (!flitsim_fifo_empty(&end->hoard))
        flitsim_io_release(&end->port, FIFO_POP(&end->hoard, struct io_parcel));
}

static void link_changed(void *part, bool active)
{
    struct end *end = part;

    end->ups += active;
    end->downs += !active;
}

static void count_error(void *part, enum io_error error, const struct tlp_header *header)
{
    (void)header;
    ((struct end *)part)->errors[error]++;
}

unsigned end_errors(const struct end *end)
{
    unsigned sum = 0;

    for (size_t i = 0; i < ERROR_BITS; i++)
        sum += end->errors[i];
    return sum;
}

/* The whole */

static void make_end(struct pipe *pipe, enum direction direction, struct io_port_setup setup)
{
    struct end *end = direction == DOWN ? &pipe->host : &pipe->device;
    const char *name = direction == DOWN ? "host" : "device";

    end->pipe = pipe;
    end->other = direction == DOWN ? &pipe->device : &pipe->host;
    end->send_timer = flitsim_timer(send_piece);
    end->arrival_timer = flitsim_timer(deliver_piece);
    setup.direction = direction;
    setup.peer = &end->other->port;
    setup.carrier = (struct io_carrier){ .link = end, .wake = wake, .retrain = retrain };
    setup.random = flitsim_random_stream(pipe->sim.seed, name, "order");
    flitsim_io_port_init(&end->port, &setup);
    end->port.user = (struct io_user){ end, name, receive, link_changed, count_error };
}

struct pipe *pipe_new(uint64_t header_credits, uint64_t reorder_ps, uint64_t seed)
{
    struct pipe *pipe = calloc(1, sizeof(*pipe));

    assert_non_null(pipe);

    const struct io_port_setup setup = {
        .sim = &pipe->sim,
        .parcels = &pipe->parcels,
        .header_credits = header_credits,
        .reorder_ps = reorder_ps,
    };

    pipe->sim.seed = seed;
    pipe->parcels = POOL_OF(struct io_parcel, &pipe->sim.arena);
    pipe->recovery_timer = flitsim_timer(end_recovery);
    pipe->random = flitsim_random_stream(seed, "pipe", "test");
    make_end(pipe, DOWN, setup);
    make_end(pipe, UP, setup);
    return pipe;
}

struct pipe *pipe_open(uint64_t header_credits)
{
    struct pipe *pipe = pipe_new(header_credits, 0, 1);

    pipe_up(pipe);
    pipe_rest(pipe);
    return pipe;
}

void pipe_free(struct pipe *pipe)
{
    flitsim_sim_release(&pipe->sim);
    free(pipe);
}

void pipe_rest(struct pipe *pipe)
{
    flitsim_clock_run(&pipe->sim.clock, MAX_TIME_PS, MOST_EVENTS);
    assert_int_equal(flitsim_clock_next_ps(&pipe->sim.clock), NEVER);
}

static void do_nothing(struct timer *timer)
{
    (void)timer;
}

void pipe_run_for(struct pipe *pipe, uint64_t duration_ps)
{
    struct timer end = flitsim_timer(do_nothing);
    uint64_t until_ps = flitsim_now(&pipe->sim) + duration_ps;

    flitsim_timer_set(&pipe->sim.clock, &end, until_ps);
    flitsim_clock_run(&pipe->sim.clock, until_ps, UINT64_MAX);
}
