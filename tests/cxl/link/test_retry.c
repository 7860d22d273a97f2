/* One port's retry machines, row by row, against a peer that the test plays
 * (CXL 2.0 section 4.2.8.5). */
#include "cxl/rig.h"

#define DEPTH 22U
#define TIMEOUT_FLITS 50U

static struct flit_record buffer[DEPTH];

static struct retry new_retry(void)
{
    return flitsim_retry(buffer, DEPTH, TIMEOUT_FLITS);
}

/* What comes in. Payload bits are numbered as in the specification. */

static const char *hear(struct retry *retry, enum control_kind kind, uint64_t payload)
{
    uint64_t head[2] = { 1 | (uint64_t)kind << 32, payload };

    return flitsim_retry_observe(retry, head);
}

static void hear_frames(struct retry *retry, unsigned count)
{
    for (; count > 0; count--)
        assert_null(hear(retry, RETRY_FRAME, 0));
}

static const char *hear_request(struct retry *retry, uint64_t eseq, uint64_t num_retry)
{
    hear_frames(retry, 5);
    return hear(retry, RETRY_REQ, eseq | num_retry << 16);
}

static const char *hear_answer(struct retry *retry, uint64_t num_retry, bool empty)
{
    hear_frames(retry, 5);
    return hear(retry, RETRY_ACK, num_retry << 3 | empty);
}

/* What goes out */

static enum retry_turn turn(struct retry *retry)
{
    struct flit_record flit;

    return flitsim_retry_turn(retry, false, &flit);
}

/* Returns the payload. */
static uint64_t expect_control(struct retry *retry, enum control_kind kind)
{
    struct flit_record flit;

    assert_int_equal(flitsim_retry_turn(retry, false, &flit), TURN_CONTROL);
    assert_int_equal(flit.head[0], 1 | (uint64_t)kind << 32);
    return flit.head[1];
}

static uint64_t expect_sequence(struct retry *retry, enum control_kind kind)
{
    for (unsigned i = 0; i < 5; i++)
        assert_int_equal(expect_control(retry, RETRY_FRAME), 0);
    return expect_control(retry, kind);
}

static void expect_request(struct retry *retry, uint64_t eseq, uint64_t retries, uint64_t retrains)
{
    assert_int_equal(expect_sequence(retry, RETRY_REQ), eseq | retries << 16 | retrains << 21);
    assert_int_equal(retry->state, RETRY_LOCAL_IDLE);
}

/* A stored flit is known by its number. */
static void keep(struct retry *retry, uint64_t number, bool all_data)
{
    struct flit_record flit = { .head = { number << 32 }, .all_data = all_data };

    flitsim_retry_keep(retry, &flit);
}

static void expect_replay(struct retry *retry, uint64_t from, uint64_t to)
{
    for (uint64_t number = from; number <= to; number++) {
        struct flit_record flit;
        assert_int_equal(flitsim_retry_turn(retry, false, &flit), TURN_REPLAY);
        assert_int_equal(flit.head[0], number << 32);
    }
}

/* The next turn is the one in which the time-out expires. */
static void wait_in_vain(struct retry *retry)
{
    for (unsigned i = 1; i < TIMEOUT_FLITS; i++)
        assert_int_equal(turn(retry), TURN_NEW_FLIT);
}

static void retrain(struct retry *retry)
{
    flitsim_retry_phy_down(retry);
    assert_int_equal(retry->state, RETRY_PHY_REINIT);
    flitsim_retry_phy_up(retry);
    assert_int_equal(retry->state, RETRY_LLRREQ);
}

/* Ten requests get no answer. Returns what the port then decides. */
static enum retry_turn exhaust_retries(struct retry *retry, uint64_t retrains)
{
    for (unsigned retries = 0; retries < 10; retries++) {
        expect_request(retry, 0, retries, retrains);
        wait_in_vain(retry);
    }
    return turn(retry);
}

/* It has retrained once, and waits for the answer to its first request since. */
static struct retry after_one_retrain(void)
{
    struct retry retry = new_retry();

    flitsim_retry_reject(&retry);
    assert_int_equal(exhaust_retries(&retry, 0), TURN_RETRAIN);
    retrain(&retry);
    expect_request(&retry, 0, 0, 1);
    return retry;
}

/* The local machine */

TEST(a_bad_flit_brings_a_request_for_it)
{
    struct retry retry = new_retry();

    for (unsigned i = 0; i < 7; i++)
        assert_true(flitsim_retry_accept(&retry, 0));
    assert_true(flitsim_retry_at_rest(&retry));
    assert_int_equal(turn(&retry), TURN_NEW_FLIT);

    flitsim_retry_reject(&retry);
    assert_int_equal(retry.state, RETRY_LLRREQ);
    assert_false(flitsim_retry_at_rest(&retry));
    expect_request(&retry, 7, 0, 0);
    assert_null(hear_answer(&retry, 0, false));
    assert_true(flitsim_retry_at_rest(&retry));
}

TEST(sequence_numbers_wrap_after_9_until_the_peer_announces)
{
    struct retry retry = new_retry();

    for (unsigned i = 0; i < 13; i++)
        assert_true(flitsim_retry_accept(&retry, 0));
    flitsim_retry_reject(&retry);
    expect_request(&retry, 3, 0, 0);
}

TEST(while_it_waits_only_the_answer_to_the_last_request_counts)
{
    struct retry retry = new_retry();

    flitsim_retry_reject(&retry);
    expect_request(&retry, 0, 0, 0);
    wait_in_vain(&retry);
    expect_request(&retry, 0, 1, 0);

    flitsim_retry_reject(&retry);
    assert_null(hear(&retry, RETRY_IDLE, 0));
    assert_null(hear(&retry, LLCRD_ACK, 0));
    assert_null(hear_answer(&retry, 0, false));
    assert_null(hear_answer(&retry, 2, false));
    assert_int_equal(retry.state, RETRY_LOCAL_IDLE);
    assert_null(hear_answer(&retry, 1, false));
    assert_int_equal(retry.state, RETRY_LOCAL_NORMAL);
}

TEST(an_answer_clears_the_time_out_but_not_the_counts)
{
    struct retry retry = after_one_retrain();

    wait_in_vain(&retry);
    assert_null(hear_answer(&retry, 0, false));
    flitsim_retry_reject(&retry);
    expect_request(&retry, 0, 1, 1);
    wait_in_vain(&retry);
    expect_request(&retry, 0, 2, 1);
}

TEST(an_empty_answer_clears_the_counts)
{
    struct retry retry = after_one_retrain();

    assert_null(hear_answer(&retry, 0, true));
    flitsim_retry_reject(&retry);
    expect_request(&retry, 0, 0, 0);
}

TEST(a_good_flit_clears_the_counts)
{
    struct retry retry = after_one_retrain();

    assert_null(hear_answer(&retry, 0, false));
    assert_true(flitsim_retry_accept(&retry, 0));
    flitsim_retry_reject(&retry);
    expect_request(&retry, 1, 0, 0);
}

TEST(the_link_fails_after_ten_retrains_and_for_good)
{
    struct retry retry = new_retry();

    flitsim_retry_reject(&retry);
    for (unsigned retrains = 0; retrains < 10; retrains++) {
        assert_int_equal(exhaust_retries(&retry, retrains), TURN_RETRAIN);
        retrain(&retry);
    }
    assert_int_equal(exhaust_retries(&retry, 10), TURN_GIVE_UP);
    flitsim_retry_phy_down(&retry);
    flitsim_retry_phy_up(&retry);
    assert_int_equal(retry.state, RETRY_ABORT);
}

/* Whether it was at rest, partway through its frames, or waiting. */
TEST(a_retrain_by_the_peer_starts_a_fresh_request)
{
    for (unsigned turns = 0; turns < 30; turns++) {
        struct retry retry = new_retry();

        if (turns > 0)
            flitsim_retry_reject(&retry);
        for (unsigned i = 1; i < turns; i++)
            (void)turn(&retry);
        retrain(&retry);
        expect_request(&retry, 0, 0, 0);
        wait_in_vain(&retry);
        expect_request(&retry, 0, 1, 0);
    }
}

/* The remote machine */

TEST(a_request_is_answered_and_replayed_across_the_end_of_the_buffer)
{
    struct retry retry = new_retry();

    for (unsigned number = 0; number < 25; number++) {
        keep(&retry, number, false);
        assert_true(flitsim_retry_accept(&retry, number < 18));
    }
    assert_null(hear_request(&retry, 20, 6));
    /* NUM_RETRY 6, WrPtr 3, ESeq 20, 15 entries free. */
    assert_int_equal(expect_sequence(&retry, RETRY_ACK), 6 << 3 | 3 << 8 | 20 << 16 | 15 << 24);
    expect_replay(&retry, 20, 24);
    assert_true(flitsim_retry_at_rest(&retry));

    assert_null(hear_request(&retry, 3, 0));
    assert_int_equal(expect_sequence(&retry, RETRY_ACK) & 1, 1);
    assert_true(flitsim_retry_at_rest(&retry));
}

TEST(an_answer_goes_before_a_request_and_both_before_a_replay)
{
    struct retry retry = new_retry();

    keep(&retry, 0, false);
    flitsim_retry_reject(&retry);
    assert_null(hear_request(&retry, 0, 0));
    (void)expect_sequence(&retry, RETRY_ACK);
    expect_request(&retry, 0, 0, 0);
    expect_replay(&retry, 0, 0);

    assert_null(hear_request(&retry, 0, 1));
    (void)expect_sequence(&retry, RETRY_ACK);
    expect_replay(&retry, 0, 0);
}

TEST(a_run_of_all_data_flits_ends_before_any_sequence)
{
    struct retry retry = new_retry();
    struct flit_record flit;

    for (unsigned number = 0; number < 4; number++)
        keep(&retry, number, number == 1 || number == 2);
    assert_null(hear_request(&retry, 0, 0));
    assert_int_equal(flitsim_retry_turn(&retry, true, &flit), TURN_NEW_FLIT);
    (void)expect_sequence(&retry, RETRY_ACK);
    expect_replay(&retry, 0, 0);

    flitsim_retry_reject(&retry);
    expect_replay(&retry, 1, 2);
    expect_request(&retry, 0, 0, 0);
    expect_replay(&retry, 3, 3);
}

TEST(a_retrain_cancels_an_answer)
{
    struct retry retry = new_retry();

    keep(&retry, 0, false);
    assert_null(hear_request(&retry, 0, 0));
    retrain(&retry);
    expect_request(&retry, 0, 0, 0);
    assert_int_equal(turn(&retry), TURN_NEW_FLIT);
}

TEST(a_request_counts_only_straight_after_five_frames)
{
    for (unsigned frames = 0; frames < 8; frames++) {
        struct retry retry = new_retry();

        hear_frames(&retry, frames);
        assert_null(hear(&retry, RETRY_REQ, 0));
        assert_int_equal(turn(&retry), frames >= 5 ? TURN_CONTROL : TURN_NEW_FLIT);
    }
}

TEST(any_other_flit_breaks_a_run_of_frames)
{
    static const uint64_t protocol_flit[2] = { (uint64_t)RETRY_FRAME << 32 };

    for (unsigned breaker = 0; breaker < 3; breaker++) {
        struct retry retry = new_retry();

        flitsim_retry_reject(&retry);
        expect_request(&retry, 0, 0, 0);
        hear_frames(&retry, 4);
        if (breaker == 0)
            flitsim_retry_reject(&retry);
        else if (breaker == 1)
            assert_null(hear(&retry, RETRY_IDLE, 0));
        else
            assert_null(flitsim_retry_observe(&retry, protocol_flit));
        hear_frames(&retry, 4);
        assert_null(hear(&retry, RETRY_ACK, 0));
        assert_int_equal(retry.state, RETRY_LOCAL_IDLE);
    }
}

TEST(what_no_correct_peer_sends_is_named)
{
    struct retry retry = new_retry();

    for (unsigned number = 0; number < 3; number++)
        keep(&retry, number, false);
    assert_true(flitsim_retry_accept(&retry, 1));
    assert_non_null(hear_answer(&retry, 0, false));
    assert_non_null(hear_request(&retry, 0, 0));
    assert_non_null(hear_request(&retry, 4, 0));
    assert_non_null(hear_request(&retry, DEPTH + 1, 0));
    assert_true(flitsim_retry_at_rest(&retry));
    assert_false(flitsim_retry_accept(&retry, 3));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_flit_brings_a_request_for_it),
        cmocka_unit_test(sequence_numbers_wrap_after_9_until_the_peer_announces),
        cmocka_unit_test(while_it_waits_only_the_answer_to_the_last_request_counts),
        cmocka_unit_test(an_answer_clears_the_time_out_but_not_the_counts),
        cmocka_unit_test(an_empty_answer_clears_the_counts),
        cmocka_unit_test(a_good_flit_clears_the_counts),
        cmocka_unit_test(the_link_fails_after_ten_retrains_and_for_good),
        cmocka_unit_test(a_retrain_by_the_peer_starts_a_fresh_request),
        cmocka_unit_test(a_request_is_answered_and_replayed_across_the_end_of_the_buffer),
        cmocka_unit_test(an_answer_goes_before_a_request_and_both_before_a_replay),
        cmocka_unit_test(a_run_of_all_data_flits_ends_before_any_sequence),
        cmocka_unit_test(a_retrain_cancels_an_answer),
        cmocka_unit_test(a_request_counts_only_straight_after_five_frames),
        cmocka_unit_test(any_other_flit_breaks_a_run_of_frames),
        cmocka_unit_test(what_no_correct_peer_sends_is_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
