/* The bytes that ports put on the wire, and what they do when those are damaged.
 *
 * The known flits were laid out from the figures of CXL 2.0 sections 4.2.3 and 4.2.6, and their
 * CRCs worked out from the masks of section 4.2.8.7. */
#include "cxl/rig.h"

#define CAPTURED_FLITS 1024U

struct capture {
    /* The flits from `first_bad` to before `end_bad` of the way down get a bit flipped. */
    uint64_t first_bad;
    uint64_t end_bad;

    uint64_t counts[DIRECTION_COUNT];
    uint64_t times_ps[DIRECTION_COUNT][CAPTURED_FLITS];
    uint8_t flits[DIRECTION_COUNT][CAPTURED_FLITS][FLIT_BYTES];
};

struct known_flit {
    uint8_t start[16];
    uint16_t crc;
};

static const struct known_flit retry_idle = { { 1, 0, 0, 0, 0x01 }, 0xC341 };
static const struct known_flit retry_frame = { { 1, 0, 0, 0, 0x31 }, 0x4198 };
static const struct known_flit retry_req_5_again = { { 1, 0, 0, 0, 0x11, 0, 0, 0, 5, 0, 1 },
                                                     0xBE8F };
static const struct known_flit init_param_63 = { { 1, 0, 0, 0, 0x8C, 0, 0, 0, 2, 0, 0, 63 },
                                                 0x57E5 };
static const struct known_flit llcrd_acking_8 = { { 5, 0, 0, 0, 0x10 }, 0x003F };
static const struct known_flit mem_rd = { { 0xA0, 0x24, 1, 0, 3, 0x43, 0x23, 0x21, 0, 0, 0x80 },
                                          0x2B96 };

static bool is_flit(const uint8_t *flit, const struct known_flit *known)
{
    uint8_t expected[FLIT_BYTES] = { [64] = (uint8_t)known->crc, (uint8_t)(known->crc >> 8) };

    memcpy(expected, known->start, sizeof(known->start));
    return memcmp(flit, expected, FLIT_BYTES) == 0;
}

static void record(struct rig *rig, enum direction direction, uint8_t flit[FLIT_BYTES])
{
    struct capture *capture = rig->context;
    uint64_t index = capture->counts[direction]++;

    memcpy(capture->flits[direction][index % CAPTURED_FLITS], flit, FLIT_BYTES);
    capture->times_ps[direction][index % CAPTURED_FLITS] = flitsim_now(&rig->sim);
    if (direction == DOWN && index >= capture->first_bad && index < capture->end_bad)
        flit[index % FLIT_BYTES] ^= 0x08;
}

static struct rig *tapped_rig(const struct link_config *config)
{
    struct rig *rig = rig_new(config, CXL_MEM | CXL_CACHE, true);

    rig->context = ARENA_NEW(&rig->sim.arena, struct capture);
    assert_non_null(rig->context);
    rig->tap = record;
    return rig;
}

/* Initialised and idle, with nothing captured. The receivers free no buffers. */
static struct rig *quiet_rig(const struct link_config *config)
{
    struct rig *rig = tapped_rig(config);

    rig_settle(rig);
    memset(rig->context, 0, sizeof(struct capture));
    flitsim_link_clear_stats(rig->link);
    rig->holds = true;
    return rig;
}

static void send_random(struct rig *rig, enum channel channel, unsigned count)
{
    struct random random = { 7 };

    for (; count > 0; count--) {
        struct message message = random_message(&random, channel);
        rig_send(rig, &message);
    }
}

static void assert_random_came(const struct rig *rig, enum channel channel, unsigned count)
{
    struct random random = { 7 };

    assert_no_violation(&rig->sim);
    assert_int_equal(rig->received_total, count);
    for (unsigned i = 0; i < count; i++) {
        struct message message = random_message(&random, channel);
        assert_same_message(&rig->inbox[i], &message);
    }
}

static unsigned credits_in(unsigned nibble, bool mem)
{
    return (nibble >> 3) == mem && (nibble & 7) > 0 ? 1U << ((nibble & 7) - 1) : 0;
}

/* Adds up the request, data and response credits of one protocol in the LLCRDs from `first` on. */
static void assert_credits(const struct capture *capture, enum direction direction, size_t first,
                           bool mem, const unsigned expected[3])
{
    unsigned sums[3] = { 0 };

    for (size_t i = first; i < capture->counts[direction]; i++) {
        const uint8_t *flit = capture->flits[direction][i];
        assert_int_equal(flit[0] & 1, 1);
        assert_int_equal(flit[4] & 0xF, 0);
        sums[0] += credits_in(flit[3] & 0xFU, mem);
        sums[1] += credits_in(flit[3] >> 4U, mem);
        sums[2] += credits_in(flit[2] >> 4U, mem);
    }
    assert_memory_equal(sums, expected, sizeof(sums));
}

TEST(a_port_idles_until_it_hears_a_flit_then_announces_itself_then_gives_credits)
{
    /* The host takes no CXL.mem requests, and the device no CXL.mem responses. */
    static const unsigned mem_credits[DIRECTION_COUNT][3] = { { 0, 77, 77 }, { 77, 77, 0 } };
    static const unsigned cache_credits[3] = { 77, 77, 77 };
    struct link_config config = rig_config();

    config.retry_buffer = 64;
    config.credits = 77;
    struct rig *rig = tapped_rig(&config);
    const struct capture *capture = rig->context;
    rig_settle(rig);

    for (unsigned direction = 0; direction < DIRECTION_COUNT; direction++) {
        size_t idles = 0;
        while (is_flit(capture->flits[direction][idles], &retry_idle))
            idles++;
        assert_true(is_flit(capture->flits[direction][idles], &init_param_63));
        assert_in_range(capture->times_ps[direction][idles] - capture->times_ps[!direction][0],
                        31080, 31080 + 3 * 1080);
        assert_credits(capture, direction, idles + 1, true, mem_credits[direction]);
        assert_credits(capture, direction, idles + 1, false, cache_credits);
    }
    rig_free(rig);
}

TEST(a_read_makes_the_known_flit)
{
    struct link_config config = rig_config();
    struct rig *rig = quiet_rig(&config);
    const struct capture *capture = rig->context;
    struct message read = { 0 };

    flitsim_message_init(&read, M2S_REQ);
    flitsim_message_set(&read, M2S_OPCODE, MEM_RD);
    flitsim_message_set(&read, M2S_META_FIELD, META_NO_OP);
    flitsim_message_set(&read, M2S_TAG, 0x1234);
    flitsim_message_set(&read, M2S_REQ_ADDR, 0x100000040 >> 5);
    rig_send(rig, &read);
    rig_settle(rig);
    assert_true(is_flit(capture->flits[DOWN][0], &mem_rd));
    rig_free(rig);
}

static unsigned acks_in(const uint8_t *llcrd)
{
    assert_int_equal(llcrd[4], 0x10);
    return (llcrd[8] & 0xF7U) | (llcrd[0] >> 2 & 1U) << 3;
}

/* Initialisation may have left one flit without its acknowledgment. */
TEST(a_few_flits_are_acknowledged_after_32_flit_times)
{
    struct link_config config = rig_config();
    unsigned matches = 0;

    for (unsigned flits = 7; flits <= 8; flits++) {
        struct rig *rig = quiet_rig(&config);
        const struct capture *capture = rig->context;

        send_random(rig, M2S_REQ, 2 * flits);
        rig_settle(rig);
        assert_int_equal(capture->counts[UP], 1);
        assert_in_range(acks_in(capture->flits[UP][0]), flits, flits + 1);
        assert_in_range(capture->times_ps[UP][0] - capture->times_ps[DOWN][0], 31080 + 32 * 1079,
                        31080 + 34 * 1080);
        matches += is_flit(capture->flits[UP][0], &llcrd_acking_8);
        rig_free(rig);
    }
    assert_int_equal(matches, 1);
}

TEST(sixteen_flits_are_acknowledged_at_once)
{
    struct link_config config = rig_config();
    struct rig *rig = quiet_rig(&config);
    const struct capture *capture = rig->context;

    send_random(rig, M2S_REQ, 200);
    rig_settle(rig);
    for (size_t i = 0; i < 6; i++)
        assert_in_range(acks_in(capture->flits[UP][i]), 16, 17);
    rig_free(rig);
}

static bool is_retry_req(const uint8_t *flit)
{
    return flit[0] == 1 && flit[4] == 0x11;
}

/* The index of the first RETRY.Req on the way up from `from` on. It has its five frames. */
static size_t find_request(const struct capture *capture, size_t from)
{
    while (!is_retry_req(capture->flits[UP][from % CAPTURED_FLITS]))
        assert_true(++from < capture->counts[UP]);
    for (size_t back = 1; back <= 5; back++)
        assert_true(is_flit(capture->flits[UP][(from - back) % CAPTURED_FLITS], &retry_frame));
    return from;
}

TEST(a_request_without_an_answer_is_repeated_after_4096_flits)
{
    struct link_config config = rig_config();

    config.credits = 32;
    struct rig *rig = quiet_rig(&config);
    struct capture *capture = rig->context;

    /* Initialisation took flits 0 to 2. Flit 5 is damaged, and so is the first answer. */
    capture->first_bad = 2;
    capture->end_bad = 3 + 6;
    send_random(rig, M2S_REQ, 6);
    rig_run_until(rig, flitsim_now(&rig->sim) + 200 * NS);
    size_t first = find_request(capture, 0);
    rig_settle(rig);
    size_t second = find_request(capture, capture->counts[UP] - 200);

    assert_true(is_flit(capture->flits[UP][second % CAPTURED_FLITS], &retry_req_5_again));
    assert_in_range(second - first, 4096 + 5, 4096 + 6);
    assert_random_came(rig, M2S_REQ, 6);
    assert_int_equal(rig->link->ports[DOWN].stats.crc_errors, 7);
    assert_int_equal(rig->link->ports[DOWN].stats.retries, 2);
    assert_in_range(rig->link->ports[DOWN].stats.replayed_flits, 2, 4);
    rig_free(rig);
}

TEST(any_one_flit_from_power_on_may_be_damaged)
{
    struct link_config config = rig_config();

    config.port_latency_ps = 0;
    config.retry_buffer = 22;
    for (uint64_t bad = 0; bad < 100; bad++) {
        struct rig *rig = tapped_rig(&config);
        struct capture *capture = rig->context;

        capture->first_bad = bad;
        capture->end_bad = bad + 1;
        send_random(rig, H2D_DATA, 100);
        rig_settle(rig);
        assert_random_came(rig, H2D_DATA, 100);
        assert_int_equal(rig->link->ports[DOWN].stats.retries, 1);
        rig_free(rig);
    }
}

/* Every chunk is slot 0 of a RETRY flit. A port that has lost its place takes the all-data flits
 * for real ones: up to three frames, then an answer with the right NUM_RETRY. */
TEST(data_that_looks_like_retry_flits_fools_nobody)
{
    struct link_config config = rig_config();

    for (uint64_t bad = 0; bad < 12; bad++) {
        struct rig *rig = quiet_rig(&config);
        struct capture *capture = rig->context;
        struct random random = { bad };
        struct message lines[200];

        capture->first_bad = bad;
        capture->end_bad = bad + 1;
        for (size_t i = 0; i < COUNT_OF(lines); i++) {
            uint64_t kind = flitsim_random_below(&random, 4) > 0 ? RETRY_FRAME : RETRY_ACK;
            lines[i] = random_message(&random, H2D_DATA);
            memset(lines[i].data, 0, LINE_BYTES);
            for (size_t at = 0; at < LINE_BYTES; at += CHUNK_BYTES)
                flitsim_store_le64(lines[i].data + at, 1 | kind << 32);
            rig_send(rig, &lines[i]);
        }
        rig_settle(rig);
        assert_no_violation(&rig->sim);
        assert_int_equal(rig->received_total, COUNT_OF(lines));
        for (size_t i = 0; i < COUNT_OF(lines); i++)
            assert_same_message(&rig->inbox[i], &lines[i]);
        rig_free(rig);
    }
}

TEST(a_link_that_recovers_by_retraining_loses_nothing)
{
    struct link_config config = rig_config();
    struct rig *rig = quiet_rig(&config);
    struct capture *capture = rig->context;

    capture->first_bad = 9;
    capture->end_bad = NEVER;
    send_random(rig, H2D_DATA, 200);
    for (uint64_t until_ps = 0; rig->link->stats.retrains == 0; until_ps += 100 * NS) {
        assert_true(until_ps < 100 * US);
        rig_run_until(rig, until_ps);
    }
    uint64_t down_ps = flitsim_now(&rig->sim);
    assert_int_equal(rig->link->ports[DOWN].stats.retries, 10);
    assert_int_equal(flitsim_clock_next_ps(&rig->sim.clock), down_ps + config.retrain_time_ps);

    capture->end_bad = 0;
    rig_settle(rig);
    assert_random_came(rig, H2D_DATA, 200);
    assert_int_equal(rig->link->stats.retrains, 1);
    rig_free(rig);
}

TEST(a_link_that_never_recovers_fails_and_tells_both_ends)
{
    struct link_config config = rig_config();
    struct rig *rig = quiet_rig(&config);
    struct capture *capture = rig->context;

    capture->end_bad = NEVER;
    send_random(rig, M2S_REQ, 1);
    rig_settle(rig);
    assert_violation(&rig->sim, "link", "in 10 retrains of 10 retries");
    assert_in_range(rig->link->stats.retrains, 10,
                    20); /* each port counts those that it asked for */
    assert_int_equal(rig->failures_heard, 2);

    send_random(rig, S2M_NDR, 1);
    assert_int_equal(flitsim_clock_next_ps(&rig->sim.clock), NEVER);
    assert_int_equal(rig->received_total, 0);
    rig_free(rig);
}

/* Puts another flit, with a good CRC, in place of each on the way down. */
static void substitute(struct rig *rig, enum direction direction, uint8_t flit[FLIT_BYTES])
{
    if (direction != DOWN)
        return;
    memset(flit, 0, FLIT_BYTES);
    memcpy(flit, rig->context, CHUNK_BYTES);
    flitsim_flit_seal(flit, flitsim_crc16_portable);
}

TEST(an_illegal_flit_with_a_good_crc_fails_the_link)
{
    static struct {
        bool initialised;
        uint8_t start[CHUNK_BYTES];
        const char *rule;
    } cases[] = {
        { false, { 0xA0, 0x24, 1 }, "before INIT.Param" },
        { false, { 1, 0, 0, 0, 0x10 }, "before INIT.Param" },
        { true, { 1, 0, 0, 0, 0x8C }, "a second INIT.Param" },
        { true, { 1, 0, 0, 0, 0x07 }, "a control flit of a reserved type" },
        { true, { 1, 0, 0, 0, 0x10, 0, 0, 0, 0x40 }, "more flits than were sent" },
        { true, { 0xE0, 0x24, 1 }, "reserved" },
    };
    struct link_config config = rig_config();

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct rig *rig = cases[i].initialised ? quiet_rig(&config) : tapped_rig(&config);

        rig->tap = substitute;
        rig->context = cases[i].start;
        send_random(rig, M2S_REQ, 1);
        rig_settle(rig);
        assert_violation(&rig->sim, "link", cases[i].rule);
        assert_int_equal(rig->failures_heard, 2);
        rig_free(rig);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_port_idles_until_it_hears_a_flit_then_announces_itself_then_gives_credits),
        cmocka_unit_test(a_read_makes_the_known_flit),
        cmocka_unit_test(a_few_flits_are_acknowledged_after_32_flit_times),
        cmocka_unit_test(sixteen_flits_are_acknowledged_at_once),
        cmocka_unit_test(a_request_without_an_answer_is_repeated_after_4096_flits),
        cmocka_unit_test(any_one_flit_from_power_on_may_be_damaged),
        cmocka_unit_test(data_that_looks_like_retry_flits_fools_nobody),
        cmocka_unit_test(a_link_that_recovers_by_retraining_loses_nothing),
        cmocka_unit_test(a_link_that_never_recovers_fails_and_tells_both_ends),
        cmocka_unit_test(an_illegal_flit_with_a_good_crc_fails_the_link),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
