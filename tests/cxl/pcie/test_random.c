/* Random traffic both ways over a pipe that flips bits: each TLP arrives once, in a legal order. */
#include "support/test.h"

#include "cxl/pcie/pipe.h"

#define SEEDS 40U
#define TLPS 500U

struct flow {
    struct end *sender;
    unsigned count;
    struct tlp_header sent[TLPS];
};

static uint64_t below(struct pipe *pipe, uint64_t bound)
{
    return flitsim_random_below(&pipe->random, bound);
}

/* Up to three bits of one byte, which every check is sure to find. */
static void flip_bits(struct end *sender, uint8_t *piece)
{
    struct pipe *pipe = sender->pipe;
    uint8_t *byte = &piece[below(pipe, IO_PIECE_BYTES)];

    if (below(pipe, 4 + pipe->sim.seed % 5 * 25) != 0)
        return;
    for (uint64_t flips = 1 + below(pipe, 3); flips > 0; flips--)
        *byte ^= (uint8_t)(1U << below(pipe, 8));
}

/* Makes a TLP late now and then, so that others can pass it. */
static bool hold_back(struct io_filter *filter, struct io_parcel *parcel)
{
    struct pipe *pipe = ((struct end *)parcel->owner)->pipe;

    (void)filter;
    parcel->ready_ps += below(pipe, 8) == 0 ? below(pipe, 50 * NS) : 0;
    return true;
}

static void send_one(struct pipe *pipe, struct flow *flow)
{
    size_t most_dws = below(pipe, 50) == 0 ? 256 : 24;
    struct tlp_header header = numbered_tlp((enum credit_class)below(pipe, CREDIT_CLASSES),
                                            flow->count, (1 + below(pipe, most_dws)) * DW_BYTES);

    flitsim_tlp_set(&header, TLP_RO, below(pipe, 4) == 0);
    flitsim_tlp_set(&header, TLP_IDO, below(pipe, 8) == 0);
    flitsim_tlp_set(&header, TLP_TD, below(pipe, 2));
    flow->sent[flow->count++] = header;
    end_send(flow->sender, header);
}

static void act(struct pipe *pipe, struct flow *flow)
{
    if (below(pipe, 16) == 0)
        flow->sender->hoards[below(pipe, CREDIT_CLASSES)] = true;
    if (below(pipe, 32) == 0)
        end_release_hoard(flow->sender);
    if (flow->count < TLPS)
        send_one(pipe, flow);
    pipe_run_for(pipe, below(pipe, 20) == 0 ? below(pipe, 10 * US) : below(pipe, 4 * NS));
}

static void check_arrivals(const struct flow *flow)
{
    const struct end *receiver = flow->sender->other;
    bool arrived[TLPS] = { false };

    assert_int_equal(receiver->count, TLPS);
    assert_int_equal(flow->sender->acknowledged, TLPS);
    for (size_t i = 0; i < TLPS; i++) {
        const struct tlp_header *header = &receiver->headers[i];
        unsigned number = number_of(header);

        assert_true(number < TLPS && !arrived[number]);
        assert_memory_equal(header, &flow->sent[number], sizeof(*header));
        arrived[number] = true;
        for (unsigned earlier = 0; earlier < number; earlier++)
            if (!arrived[earlier])
                assert_true(flitsim_may_pass(&flitsim_pcie_order, header, &flow->sent[earlier]));
    }
    for (size_t error = 0; error < FIRST_CORRECTABLE; error++)
        assert_int_equal(receiver->errors[error], 0);
    assert_true(flitsim_io_is_idle(&receiver->port));
    flitsim_io_audit(&receiver->port);
}

TEST(each_tlp_arrives_once_in_a_legal_order)
{
    static const uint64_t credits[] = { 1, 3, 16, 200 };
    unsigned errors[ERROR_BITS] = { 0 };
    uint64_t passes = 0;

    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct pipe *pipe = pipe_new(credits[seed % 4], seed % 3 * 20 * NS, seed);
        struct flow flows[] = { { .sender = &pipe->host }, { .sender = &pipe->device } };
        struct io_filter filter = { .outbound = hold_back };

        flitsim_io_add_filter(&pipe->host.port, &filter);
        pipe->damage = flip_bits;
        pipe_up(pipe);
        pipe_rest(pipe);
        while (flows[0].count < TLPS || flows[1].count < TLPS)
            act(pipe, &flows[below(pipe, 2)]);
        end_release_hoard(&pipe->host);
        end_release_hoard(&pipe->device);
        pipe_rest(pipe);
        check_arrivals(&flows[0]);
        check_arrivals(&flows[1]);
        assert_int_equal(pipe->sim.violation_count, 0);
        for (size_t error = 0; error < ERROR_BITS; error++)
            errors[error] += pipe->host.errors[error];
        passes += pipe->host.port.stats.passes;
        pipe_free(pipe);
    }
    assert_true(passes > 0 && errors[IO_BAD_TLP] > 0 && errors[IO_BAD_DLLP] > 0);
    assert_true(errors[IO_RECEIVER_ERROR] > 0 && errors[IO_REPLAY_TIMEOUT] > 0);
    assert_true(errors[IO_REPLAY_ROLLOVER] > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_tlp_arrives_once_in_a_legal_order),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
