/* The data link layer, between two ports: its start, credits, Ack, Nak and replay, and its end. */
#include "support/test.h"

#include "cxl/pcie/pipe.h"

#define REPLAY_PS (7 * US) /* 28,000 symbols at 32 GT/s */

/* What a tap has seen, and what it is to damage. */
static struct {
    size_t count;
    uint64_t dllps[16];
    unsigned naks;
    unsigned spared; /* before the first to be damaged */
    unsigned damaged;
    unsigned type; /* of DLLP */
} taps;

static bool is_victim(void)
{
    if (taps.spared > 0) {
        taps.spared--;
        return false;
    }
    return taps.damaged > 0 && taps.damaged--;
}

static bool record_host_dllps(struct end *sender, const struct frame *frame)
{
    if (sender == &sender->pipe->host && frame->kind == FRAME_DLLP &&
        taps.count < COUNT_OF(taps.dllps))
        taps.dllps[taps.count++] = frame->dllp;
    return false;
}

static bool damage_tlps(struct end *sender, const struct frame *frame)
{
    (void)sender;
    if (frame->kind == FRAME_DLLP && flitsim_bits_get(&frame->dllp, DLLP_TYPE) == DLLP_NAK)
        taps.naks++;
    return frame->kind == FRAME_TLP && is_victim();
}

static bool damage_dllps(struct end *sender, const struct frame *frame)
{
    (void)sender;
    return frame->kind == FRAME_DLLP && flitsim_bits_get(&frame->dllp, DLLP_TYPE) == taps.type &&
           is_victim();
}

static int clear_taps(void **state)
{
    (void)state;
    memset(&taps, 0, sizeof(taps));
    return 0;
}

static void send_writes(struct end *end, unsigned first, unsigned count, size_t size_bytes)
{
    for (unsigned i = 0; i < count; i++)
        end_send(end, numbered_tlp(POSTED, first + i, size_bytes));
}

/* The device has had the host's first `count` writes, and all is at rest. */
static void expect_writes_and_free(struct pipe *pipe, unsigned count)
{
    assert_int_equal(pipe->device.count, count);
    for (unsigned i = 0; i < count; i++)
        assert_int_equal(number_of(&pipe->device.headers[i]), i);
    assert_int_equal(pipe->host.acknowledged, count);
    assert_true(flitsim_io_is_idle(&pipe->host.port) && flitsim_io_is_idle(&pipe->device.port));
    flitsim_io_audit(&pipe->device.port);
    assert_int_equal(pipe->sim.violation_count, 0);
    pipe_free(pipe);
}

TEST(credits_are_exchanged_in_two_rounds)
{
    static const uint64_t types[] = { 0x40, 0x50, 0x60, 0xC0, 0xD0, 0xE0 };
    struct pipe *pipe = pipe_new(32, 0, 1);

    pipe->tap = record_host_dllps;
    pipe_up(pipe);
    pipe_run_for(pipe, 2 * PIPE_LATENCY_PS - 1);
    assert_int_equal(pipe->host.ups, 0);
    pipe_run_for(pipe, 1);
    assert_true(pipe->host.ups == 1 && pipe->device.ups == 1);
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        assert_int_equal(flitsim_bits_get(&taps.dllps[i], DLLP_TYPE), types[i]);
        assert_int_equal(flitsim_bits_get(&taps.dllps[i], DLLP_HEADERS), 32);
    }
    assert_int_equal(pipe->host.port.flow.send[COMPLETION][HEADER_CREDITS].limit, UINT64_MAX);
    assert_int_equal(pipe->device.port.flow.send[COMPLETION][HEADER_CREDITS].limit, 32);
    pipe_rest(pipe);
    expect_writes_and_free(pipe, 0);
}

TEST(the_start_survives_the_loss_of_any_kind_of_its_packets)
{
    static const unsigned types[] = { 0x40, 0x50, 0x60, 0xC0, 0xD0, 0xE0, 0x80 };

    for (size_t i = 0; i < COUNT_OF(types) * 4; i++) {
        struct pipe *pipe = pipe_new(4, 0, 1);

        taps.type = types[i / 4];
        taps.damaged = 1 + i % 4;
        pipe->tap = damage_dllps;
        pipe_up(pipe);
        pipe_rest(pipe);
        assert_true(end_errors(&pipe->host) + end_errors(&pipe->device) > 0);
        send_writes(&pipe->host, 0, 10, 4);
        pipe_rest(pipe);
        expect_writes_and_free(pipe, 10);
    }
}

TEST(each_class_stops_at_its_credits)
{
    for (unsigned class = 0; class < CREDIT_CLASSES; class ++) {
        static const char *const clauses[] = {
            "; device has TLPs waiting for posted credits from host",
            "; device has TLPs waiting for non-posted credits from host",
            "; device has TLPs waiting for completion credits from host",
        };
        struct pipe *pipe = pipe_open(5);
        struct text waits = { 0 };

        pipe->host.hoards[class] = true;
        for (unsigned i = 0; i < 6; i++) {
            end_send(&pipe->device, numbered_tlp(class, i, 4));
            pipe_rest(pipe);
        }
        assert_int_equal(pipe->host.count, 5);
        assert_int_equal(pipe->device.port.stats.credit_stalls, 1);
        flitsim_io_describe_waits(&pipe->device.port, &waits);
        assert_string_equal(flitsim_text_string(&waits), clauses[class]);
        flitsim_io_audit(&pipe->host.port);
        assert_contains(pipe->sim.violations[0].message, "host never returned 5 of its 5");
        end_release_hoard(&pipe->host);
        pipe_rest(pipe);
        assert_int_equal(pipe->host.count, 6);
        flitsim_text_free(&waits);
        pipe_free(pipe);
    }
}

TEST(large_writes_stop_at_the_data_credits)
{
    struct pipe *pipe = pipe_open(32); /* 8 KiB */

    pipe->device.hoards[POSTED] = true;
    send_writes(&pipe->host, 0, 5, TLP_MOST_PAYLOAD_BYTES);
    pipe_rest(pipe);
    assert_int_equal(pipe->device.count, 2);
    end_release_hoard(&pipe->device);
    pipe_rest(pipe);
    expect_writes_and_free(pipe, 5);
}

TEST(an_endpoint_takes_any_number_of_completions)
{
    struct pipe *pipe = pipe_open(1);

    pipe->device.hoards[COMPLETION] = true;
    for (unsigned i = 0; i < 300; i++)
        end_send(&pipe->host, numbered_tlp(COMPLETION, i, 256));
    pipe_rest(pipe);
    expect_writes_and_free(pipe, 300);
}

TEST(sequence_numbers_and_credits_wrap_at_every_scale)
{
    static const uint64_t credits[] = { 1, 127, 128, 511, 512, 5000 };

    for (size_t i = 0; i < COUNT_OF(credits); i++) {
        struct pipe *pipe = pipe_open(credits[i]);

        for (unsigned sent = 0; sent < 9000; sent += 1000) {
            send_writes(&pipe->host, sent, 1000, 132);
            pipe_rest(pipe);
        }
        assert_int_equal(end_errors(&pipe->host) + end_errors(&pipe->device), 0);
        assert_int_equal(pipe->host.port.stats.replayed_tlps, 0);
        expect_writes_and_free(pipe, 9000);
    }
}

TEST(writes_fill_the_wire)
{
    struct pipe *pipe = pipe_open(127);
    uint64_t start_ps = flitsim_now(&pipe->sim);

    /* 256 bytes, a header of 12 or 16, and 8 of framing. */
    send_writes(&pipe->host, 0, 640, 256);
    pipe_run_for(pipe, 2780 * PIECE_PS + PIPE_LATENCY_PS);
    assert_int_equal(pipe->device.count, 640);
    pipe_rest(pipe);
    assert_true(flitsim_now(&pipe->sim) - start_ps < 3 * US);
    expect_writes_and_free(pipe, 640);
}

TEST(a_tlp_that_ends_its_piece_is_followed_by_another_piece)
{
    struct pipe *pipe = pipe_open(4);
    uint64_t before = pipe->host.pieces_sent;

    send_writes(&pipe->host, 0, 1, IO_PIECE_BYTES - TLP_FRAMING_BYTES - 3 * DW_BYTES);
    pipe_run_for(pipe, PIPE_LATENCY_PS);
    assert_int_equal(pipe->device.count, 0);
    pipe_rest(pipe);
    assert_int_equal(pipe->host.pieces_sent - before, 2);
    expect_writes_and_free(pipe, 1);
}

TEST(a_bad_tlp_draws_one_nak_and_a_replay_from_there)
{
    struct pipe *pipe = pipe_open(32);

    taps.spared = 3;
    taps.damaged = 2;
    pipe->tap = damage_tlps;
    send_writes(&pipe->host, 0, 10, 8);
    pipe_rest(pipe);
    assert_int_equal(taps.naks, 1);
    assert_int_equal(pipe->device.errors[IO_BAD_TLP], 2);
    assert_int_equal(pipe->host.port.stats.crc_errors, 2);
    assert_int_equal(pipe->host.port.stats.replayed_tlps, 7);
    assert_int_equal(end_errors(&pipe->host), 0);
    expect_writes_and_free(pipe, 10);
}

TEST(a_lost_ack_is_made_good_by_the_replay_timer)
{
    struct pipe *pipe = pipe_open(32);

    taps.type = DLLP_ACK;
    taps.damaged = 1;
    pipe->tap = damage_dllps;
    send_writes(&pipe->host, 0, 3, 4);
    pipe_run_for(pipe, REPLAY_PS - 1);
    assert_int_equal(pipe->host.errors[IO_BAD_DLLP], 1);
    assert_int_equal(pipe->host.errors[IO_REPLAY_TIMEOUT], 0);
    pipe_run_for(pipe, 1);
    assert_int_equal(pipe->host.errors[IO_REPLAY_TIMEOUT], 1);
    pipe_rest(pipe);
    assert_int_equal(pipe->host.port.stats.replayed_tlps, 3);
    expect_writes_and_free(pipe, 3);
}

TEST(the_fourth_replay_without_progress_retrains)
{
    for (unsigned failures = 3; failures <= 4; failures++) {
        struct pipe *pipe = pipe_open(32);

        taps.damaged = failures;
        pipe->tap = damage_tlps;
        send_writes(&pipe->host, 0, 1, 4);
        pipe_rest(pipe);
        assert_int_equal(pipe->host.errors[IO_REPLAY_TIMEOUT], failures - 1);
        assert_int_equal(pipe->host.errors[IO_REPLAY_ROLLOVER], failures - 3);
        assert_int_equal(pipe->retrains, failures - 3);
        expect_writes_and_free(pipe, 1);
    }
}

TEST(fewer_than_half_the_numbers_are_unacknowledged)
{
    struct pipe *pipe = pipe_open(1);

    taps.type = DLLP_ACK;
    taps.damaged = UINT16_MAX;
    pipe->tap = damage_dllps;
    for (unsigned i = 0; i < 2500; i++)
        end_send(&pipe->host, numbered_tlp(COMPLETION, i, 4));
    pipe_run_for(pipe, 2 * REPLAY_PS);
    assert_int_equal(pipe->device.count, 2047);
    taps.damaged = 0;
    pipe_rest(pipe);
    expect_writes_and_free(pipe, 2500);
}

TEST(a_lost_update_is_repeated_within_30_us)
{
    struct pipe *pipe = pipe_open(1);

    taps.type = 0x80;
    taps.damaged = 1;
    pipe->tap = damage_dllps;
    send_writes(&pipe->host, 0, 2, 4);
    pipe_run_for(pipe, 30 * US);
    assert_int_equal(pipe->device.count, 1);
    pipe_run_for(pipe, 5 * PIPE_LATENCY_PS);
    assert_int_equal(pipe->device.count, 2);
    pipe_rest(pipe);
    expect_writes_and_free(pipe, 2);
}

static void give_dllp(struct end *end, uint64_t dllp)
{
    uint8_t piece[IO_PIECE_BYTES] = { 0 };

    flitsim_frame_dllp(dllp, piece);
    flitsim_io_take(&end->port, piece);
}

TEST(a_peer_that_breaks_the_rules_is_reported)
{
    struct pipe *pipe = pipe_open(1);
    struct tlp_header malformed = numbered_tlp(NON_POSTED, 0, 4);

    give_dllp(&pipe->host, 0x00000005); /* an Ack of what was never sent */
    assert_int_equal(pipe->host.errors[IO_LINK_PROTOCOL], 1);
    give_dllp(&pipe->host, 0x80320108); /* 200 posted headers */
    assert_int_equal(pipe->host.errors[IO_FLOW_CONTROL], 1);

    flitsim_tlp_set(&malformed, TLP_LAST_BE, 1);
    end_send(&pipe->host, malformed);
    pipe->host.port.flow.send[POSTED][HEADER_CREDITS].limit++;
    pipe->device.hoards[POSTED] = true;
    send_writes(&pipe->host, 0, 2, 4);
    pipe_rest(pipe);
    assert_int_equal(pipe->device.errors[IO_MALFORMED_TLP], 1);
    assert_int_equal(pipe->device.errors[IO_RECEIVER_OVERFLOW], 1);
    assert_int_equal(pipe->device.count, 1);
    pipe_free(pipe);
}

TEST(a_bad_ecrc_is_acknowledged_but_not_delivered)
{
    struct pipe *pipe = pipe_open(4);
    struct tlp tlp = { .header = numbered_tlp(NON_POSTED, 0, 4) };
    uint8_t piece[FRAMED_TLP_MOST_BYTES] = { 0 };

    flitsim_tlp_set(&tlp.header, TLP_TD, 1);
    flitsim_frame_tlp(&tlp, 0, piece);
    piece[16] ^= 1;
    flitsim_store_le32(piece + 20, flitsim_tlp_lcrc(0, piece + 4, 16));
    flitsim_io_take(&pipe->device.port, piece);
    assert_int_equal(pipe->device.errors[IO_ECRC], 1);
    assert_int_equal(pipe->device.count, 0);
    flitsim_frame_tlp(&tlp, 1, piece);
    flitsim_io_take(&pipe->device.port, piece);
    assert_int_equal(pipe->device.count, 1);
    pipe_free(pipe);
}

TEST(recovery_at_any_moment_loses_nothing)
{
    for (uint64_t at_ps = 0; at_ps < 200 * NS; at_ps += NS) {
        struct pipe *pipe = pipe_open(4);

        send_writes(&pipe->host, 0, 12, 200);
        pipe_run_for(pipe, at_ps);
        pipe_retrain(pipe);
        pipe_rest(pipe);
        assert_int_equal(end_errors(&pipe->host) + end_errors(&pipe->device), 0);
        expect_writes_and_free(pipe, 12);
    }
}

TEST(after_link_down_at_any_moment_all_is_settled_and_starts_afresh)
{
    for (uint64_t at_ps = 0; at_ps < 200 * NS; at_ps += NS) {
        struct pipe *pipe = pipe_new(4, 0, 1);
        unsigned sent = 0;

        pipe->device.hoards[POSTED] = at_ps % (2 * NS) == 0;
        pipe_up(pipe);
        for (uint64_t now_ps = 0; now_ps < at_ps; now_ps += NS) {
            pipe_run_for(pipe, NS);
            if (pipe->host.ups == 1)
                send_writes(&pipe->host, sent++, 1, 200);
        }
        pipe_down(pipe);
        assert_int_equal(flitsim_clock_next_ps(&pipe->sim.clock), NEVER);
        assert_int_equal(pipe->host.downs, pipe->host.ups);
        assert_int_equal(pipe->host.acknowledged + pipe->host.lost, sent);
        assert_true(pipe->host.acknowledged <= pipe->device.count);

        pipe->device.count = pipe->host.acknowledged = 0;
        pipe_up(pipe);
        pipe_rest(pipe);
        end_release_hoard(&pipe->device);
        send_writes(&pipe->host, 0, 12, 200);
        pipe_rest(pipe);
        assert_int_equal(end_errors(&pipe->host) + end_errors(&pipe->device), 0);
        expect_writes_and_free(pipe, 12);
    }
}

TEST(a_port_that_is_down_hears_nothing_and_says_nothing)
{
    struct pipe *pipe = pipe_new(4, 0, 1);
    uint8_t piece[IO_PIECE_BYTES] = { 0 };

    give_dllp(&pipe->host, 0x40080100);
    assert_int_equal(pipe->host.port.flow.known_classes, 0);
    pipe_up(pipe);
    flitsim_io_stop(&pipe->device.port);
    flitsim_frame_dllp(0, piece);
    piece[2] ^= 1;
    flitsim_io_take(&pipe->host.port, piece);
    assert_true(flitsim_io_is_idle(&pipe->device.port));
    pipe_free(pipe);
}

TEST(waiting_for_credits_costs_no_events)
{
    struct pipe *pipe = pipe_open(1);

    pipe->device.hoards[POSTED] = true;
    send_writes(&pipe->host, 0, 2, 4);
    pipe_rest(pipe);

    uint64_t fired = pipe->sim.clock.fired;

    pipe_run_for(pipe, SECOND);
    assert_int_equal(pipe->sim.clock.fired, fired + 1); /* that which ends the run */
    assert_false(flitsim_io_is_idle(&pipe->host.port));
    pipe_free(pipe);
}

#define CASE(test) cmocka_unit_test_setup(test, clear_taps)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(credits_are_exchanged_in_two_rounds),
        CASE(the_start_survives_the_loss_of_any_kind_of_its_packets),
        CASE(each_class_stops_at_its_credits),
        CASE(large_writes_stop_at_the_data_credits),
        CASE(an_endpoint_takes_any_number_of_completions),
        CASE(sequence_numbers_and_credits_wrap_at_every_scale),
        CASE(writes_fill_the_wire),
        CASE(a_tlp_that_ends_its_piece_is_followed_by_another_piece),
        CASE(a_bad_tlp_draws_one_nak_and_a_replay_from_there),
        CASE(a_lost_ack_is_made_good_by_the_replay_timer),
        CASE(the_fourth_replay_without_progress_retrains),
        CASE(fewer_than_half_the_numbers_are_unacknowledged),
        CASE(a_lost_update_is_repeated_within_30_us),
        CASE(a_peer_that_breaks_the_rules_is_reported),
        CASE(a_bad_ecrc_is_acknowledged_but_not_delivered),
        CASE(recovery_at_any_moment_loses_nothing),
        CASE(after_link_down_at_any_moment_all_is_settled_and_starts_afresh),
        CASE(a_port_that_is_down_hears_nothing_and_says_nothing),
        CASE(waiting_for_credits_costs_no_events),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
