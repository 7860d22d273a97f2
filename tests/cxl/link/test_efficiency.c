/* A saturated link against the best that any legal sequence of slots can do.
 *
 * The best is worked out here from the rules of CXL 2.0 sections 4.2.3 and 4.2.5, with none of the
 * simulator's tables. In each direction a kind of traffic uses one channel without data and one
 * with. The rollover is all that a flit leaves to the next, so every endless run of flits is a
 * blend of the simple cycles through its four values. */
#include "cxl/rig.h"

#define FLIT_NS (544.0 / (16 * 32))
#define LINES_TO_GB_PER_S (64 / FLIT_NS) /* from lines a flit, at x16 and 32 GT/s */
#define MOST_FORMATS 3U
#define MOST_MOVES 64U
#define MOST_CYCLES 1024U

struct load {
    unsigned plain;
    unsigned data;
};

struct rules {
    enum channel plain_channel;
    enum channel data_channel;
    struct load per_flit;
    struct load formats[2][MOST_FORMATS]; /* the roomiest, of slot 0 and of the others */
};

/* clang-format off */
static const struct rules mem_rules[DIRECTION_COUNT] = {
    { M2S_REQ, M2S_RWD,  { 2, 1 }, { { { 1, 0 }, { 0, 1 } }, { { 1, 0 }, { 0, 1 } } } },
    { S2M_NDR, S2M_DRS,  { 2, 3 }, { { { 1, 1 }, { 2, 0 }, { 0, 2 } }, { { 2, 1 }, { 0, 3 } } } },
};
static const struct rules cache_rules[DIRECTION_COUNT] = {
    { H2D_RSP, H2D_DATA, { 4, 4 }, { { { 2, 1 }, { 0, 4 } }, { { 4, 0 }, { 1, 4 } } } },
    { D2H_REQ, D2H_DATA, { 4, 4 }, { { { 1, 1 }, { 0, 4 } }, { { 1, 1 }, { 0, 4 } } } },
};
/* clang-format on */

/* The best of all slot sequences */

/* A protocol flit with the all-data flits that it brings, or a run of such. */
struct run {
    struct load load;
    unsigned flits;
    unsigned rollover; /* at its end */
};

struct sequences {
    const struct rules *rules;
    struct run moves[FLIT_SLOTS][MOST_MOVES]; /* by the rollover at their start */
    size_t move_counts[FLIT_SLOTS];
    struct run cycles[MOST_CYCLES];
    size_t cycle_count;
};

static void add_run(struct run *runs, size_t *count, size_t capacity, struct run run)
{
    for (size_t i = 0; i < *count; i++)
        if (memcmp(&runs[i], &run, sizeof(run)) == 0)
            return;
    assert_true(*count < capacity);
    runs[(*count)++] = run;
}

static void find_moves(struct sequences *all, unsigned start, unsigned slot, unsigned owed,
                       struct load load)
{
    const struct rules *rules = all->rules;

    for (; slot > 0 && slot < FLIT_SLOTS && owed > 0; slot++)
        owed--;
    if (slot == FLIT_SLOTS) {
        add_run(all->moves[start], &all->move_counts[start], MOST_MOVES,
                (struct run){ load, 1 + owed / FLIT_SLOTS, owed % FLIT_SLOTS });
        return;
    }
    for (size_t i = 0; i < MOST_FORMATS; i++) {
        struct load room = rules->formats[slot > 0][i];
        unsigned plain = (unsigned)min_u64(load.plain + room.plain, rules->per_flit.plain);
        uint64_t most_data = load.data > 0 ? 0 : min_u64(room.data, rules->per_flit.data);

        for (unsigned data = 0; data <= most_data; data++)
            find_moves(all, start, slot + 1, owed + 4 * data,
                       (struct load){ plain, load.data + data });
    }
}

static void find_cycles(struct sequences *all, unsigned start, struct run run, unsigned visited)
{
    for (size_t i = 0; i < all->move_counts[run.rollover]; i++) {
        struct run next = all->moves[run.rollover][i];

        next.load.plain += run.load.plain;
        next.load.data += run.load.data;
        next.flits += run.flits;
        if (next.rollover == start)
            add_run(all->cycles, &all->cycle_count, MOST_CYCLES, next);
        else if (next.rollover > start && (visited >> next.rollover & 1) == 0)
            find_cycles(all, start, next, visited | 1U << next.rollover);
    }
}

/* Give the two kinds of message any prices that add up to 1. No blend earns more a flit than the
 * best cycle does, which bounds how many transactions a flit can serve. */
static double bound(const struct sequences *all, double price, double plain, double data)
{
    double most = 0;

    for (size_t i = 0; i < all->cycle_count; i++) {
        const struct run *cycle = &all->cycles[i];
        double earned = (price * cycle->load.plain + (1 - price) * cycle->load.data) / cycle->flits;
        most = earned > most ? earned : most;
    }
    return most / (price * plain + (1 - price) * data);
}

/* Transactions a flit, where each needs so many messages. By duality that is the least bound. */
static double best_rate(const struct rules *rules, double plain, double data)
{
    struct sequences all = { .rules = rules };
    double low = 0;
    double high = 1;

    for (unsigned start = 0; start < FLIT_SLOTS; start++)
        find_moves(&all, start, 0, start, (struct load){ 0 });
    for (unsigned start = 0; start < FLIT_SLOTS; start++)
        find_cycles(&all, start, (struct run){ .rollover = start }, 0);
    for (unsigned i = 0; i < 50; i++) {
        double third = (high - low) / 3;
        if (bound(&all, low + third, plain, data) < bound(&all, high - third, plain, data))
            high -= third;
        else
            low += third;
    }
    return bound(&all, (low + high) / 2, plain, data);
}

/* Kinds of traffic */

#define MOST_STEPS 6U
#define ON(channel) (1U << (channel))

/* A transaction moves one line. Each step is a set of channels, and waits for the one before. */
struct protocol {
    const struct rules *rules;
    unsigned steps[2][MOST_STEPS]; /* of a write, and of a read */
};

/* clang-format off */
static const struct protocol
    type3 = { mem_rules, { { ON(M2S_RWD), ON(S2M_NDR) }, { ON(M2S_REQ), ON(S2M_DRS) } } },
    type2 = { mem_rules, { { ON(M2S_RWD), ON(S2M_NDR) },
                           { ON(M2S_REQ), ON(S2M_NDR) | ON(S2M_DRS) } } },
    snapshot = { cache_rules, { { 0 }, { ON(D2H_REQ), ON(H2D_DATA) } } },
    caching = { cache_rules, { { ON(D2H_REQ), ON(H2D_RSP), ON(D2H_REQ), ON(H2D_RSP), ON(D2H_DATA) },
                               { ON(D2H_REQ), ON(H2D_RSP) | ON(H2D_DATA) } } };
/* clang-format on */

static double messages_each(const struct protocol *protocol, double reads, enum channel channel)
{
    double count = 0;

    for (size_t step = 0; step < MOST_STEPS; step++)
        count += (1 - reads) * (protocol->steps[0][step] >> channel & 1) +
                 reads * (protocol->steps[1][step] >> channel & 1);
    return count;
}

/* In GB/s at x16, with a SKP every 375 blocks as the published figures assume. */
static double ceiling(const struct protocol *protocol, double reads)
{
    double rates[DIRECTION_COUNT];

    for (size_t i = 0; i < DIRECTION_COUNT; i++) {
        const struct rules *rules = &protocol->rules[i];
        rates[i] = best_rate(rules, messages_each(protocol, reads, rules->plain_channel),
                             messages_each(protocol, reads, rules->data_channel));
    }
    return (rates[DOWN] < rates[UP] ? rates[DOWN] : rates[UP]) * LINES_TO_GB_PER_S * 374 / 375;
}

/* A saturated link */

#define OUTSTANDING 256U
#define TRANSACTION_ID FIELD(1, 12)

struct transaction {
    bool read;
    unsigned step;
    unsigned awaited;
};

struct saturation {
    const struct protocol *protocol;
    double read_share;
    struct random random;
    uint64_t done[2]; /* writes, reads */
    struct transaction transactions[OUTSTANDING];
};

static void take_step(struct rig *rig, uint64_t id)
{
    struct saturation *load = rig->context;
    struct transaction *transaction = &load->transactions[id];
    struct message message = { 0 };

    if (transaction->step == 0)
        transaction->read = flitsim_random_unit(&load->random) < load->read_share;
    transaction->awaited = load->protocol->steps[transaction->read][transaction->step++];
    for (unsigned channels = transaction->awaited; channels != 0; channels &= channels - 1) {
        flitsim_message_init(&message, (enum channel)__builtin_ctz(channels));
        flitsim_message_set(&message, TRANSACTION_ID, id);
        rig_send(rig, &message);
    }
}

static void continue_transaction(struct rig *rig, const struct message *message)
{
    struct saturation *load = rig->context;
    uint64_t id = flitsim_message_get(message, TRANSACTION_ID);
    struct transaction *transaction = &load->transactions[id];

    transaction->awaited &= ~ON(message->channel);
    if (transaction->awaited != 0)
        return;
    if (load->protocol->steps[transaction->read][transaction->step] == 0) {
        load->done[transaction->read]++;
        transaction->step = 0;
    }
    take_step(rig, id);
}

/* The bandwidth as a share of the ceiling for the mix that the dice really gave. */
static double efficiency(const struct protocol *protocol, double read_share, uint64_t lanes)
{
    const uint64_t span_ps = 640 * US / lanes;
    struct link_config config = rig_config();
    struct saturation load = { .protocol = protocol, .read_share = read_share };

    config.sync_header_bypass = true;
    config.lanes = lanes;
    config.port_latency_ps = 10 * NS;
    struct rig *rig = rig_new(&config, CXL_MEM | CXL_CACHE, false);
    rig->context = &load;
    rig->on_message = continue_transaction;
    for (uint64_t id = 0; id < OUTSTANDING; id++)
        take_step(rig, id);
    rig_run_until(rig, span_ps / 10);
    memset(load.done, 0, sizeof(load.done));
    rig_run_until(rig, span_ps / 10 + span_ps);
    assert_no_violation(&rig->sim);
    rig_free(rig);

    double lines = (double)(load.done[0] + load.done[1]);
    double gb_per_s = lines * LINE_BYTES * NS / (double)span_ps;
    return gb_per_s / (ceiling(protocol, (double)load.done[1] / lines) * (double)lanes / 16);
}

static void assert_near_ceiling(const struct protocol *protocol, double read_share, uint64_t lanes)
{
    double share = efficiency(protocol, read_share, lanes);

    if (share < 0.98 || share > 1.003)
        fail_msg("%.1f%% reads reach %.2f%% of the ceiling", 100 * read_share, 100 * share);
}

/* After Das Sharma, Blankenship and Berger, arXiv 2306.11227, section 6. Reads and writes are
 * added up, from figures that were each rounded to 0.1 GB/s. */
static const struct {
    const struct protocol *protocol;
    double read_share;
    double gb_per_s;
} published[] = {
    { &type3, 1, 53.4 },          { &type3, 0, 48.1 },
    { &type3, 0.5, 40.0 + 40.0 }, { &type3, 2.0 / 3, 52.0 + 26.0 },
    { &type2, 1, 49.5 },          { &type2, 2.0 / 3, 46.2 + 23.1 },
    { &snapshot, 1, 56.5 },       { &caching, 1, 52.2 },
    { &caching, 0, 40.0 },
};

TEST(the_best_slot_sequences_give_the_published_ceilings)
{
    for (size_t i = 0; i < COUNT_OF(published); i++)
        assert_near(ceiling(published[i].protocol, published[i].read_share), published[i].gb_per_s,
                    0.0015);
}

/* The peaks of the CXL curves of the Mess simulator (bsc-mem/Mess-simulator), which is x8. */
TEST(the_best_slot_sequences_give_the_peaks_of_another_model)
{
    static const double peaks[][2] = {
        { 1.0, 26.76 }, { 0.9, 29.50 }, { 0.8, 32.84 },
        { 0.5, 40.02 }, { 0.2, 28.67 }, { 0.0, 24.08 },
    };

    for (size_t i = 0; i < COUNT_OF(peaks); i++) {
        assert_near(ceiling(&type3, peaks[i][0]) / 2, peaks[i][1], 0.003);
        assert_near_ceiling(&type3, peaks[i][0], 8);
    }
}

TEST(the_link_reaches_the_published_ceilings)
{
    for (size_t i = 0; i < COUNT_OF(published); i++)
        assert_near_ceiling(published[i].protocol, published[i].read_share, 16);
}

/* Both directions are near their limits between 50% and 70%, so the steps are fine there. */
TEST(the_link_reaches_the_ceiling_of_any_read_share)
{
    for (unsigned percent = 0; percent <= 100; percent += percent >= 50 && percent < 70 ? 1 : 5)
        assert_near_ceiling(&type3, percent / 100.0, 16);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_best_slot_sequences_give_the_published_ceilings),
        cmocka_unit_test(the_best_slot_sequences_give_the_peaks_of_another_model),
        cmocka_unit_test(the_link_reaches_the_published_ceilings),
        cmocka_unit_test(the_link_reaches_the_ceiling_of_any_read_share),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
