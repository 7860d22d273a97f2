/* Every plan makes a flit that the unpacker, which has its own copy of the rules, accepts. */
#include "cxl/rig.h"

/* One direction's flits, from the planner to the unpacker. */
struct stream {
    struct planner *planner;
    struct unpacker unpacker;
    uint64_t fixed_demand;
    unsigned rollover;
    uint64_t sent[CHANNEL_COUNT];
    uint64_t received[CHANNEL_COUNT];
    uint8_t transfers[CHANNEL_COUNT]; /* of the message that came last */
};

static uint64_t demand_for(unsigned channel, unsigned field, uint64_t value)
{
    return value << FIELD_LSB(field) << TALLY_LSB(channel);
}

static uint64_t demand_of(uint64_t demand, unsigned channel, unsigned field)
{
    demand >>= TALLY_LSB(channel);
    return flitsim_bits_get(&demand, field);
}

/* A message holds its number in its channel. */
static void count_message(void *context, const struct message *message)
{
    struct stream *stream = context;

    assert_int_equal(message->bits[0], stream->received[message->channel]++ << 1 | 1);
    stream->transfers[message->channel] = message->transfer;
}

static void unpack(struct stream *stream, const uint8_t *flit, uint64_t demand)
{
    const char *broken = flitsim_unpack(&stream->unpacker, flit, count_message, stream);

    if (broken != NULL)
        fail_msg("demand 0x%llx gives %s", (unsigned long long)demand, broken);
}

/* Sends the protocol flit for a demand, and the all-data flits that it brings. */
static void send(struct stream *stream, uint64_t demand)
{
    static const uint8_t all_data[FLIT_PAYLOAD_BYTES];
    uint8_t flit[FLIT_PAYLOAD_BYTES];

    demand |= stream->fixed_demand;
    flitsim_bits_set(&demand, DEMAND_ROLLOVER, stream->rollover);
    const struct plan *plan = flitsim_plan(stream->planner, demand);
    uint64_t slots[FLIT_SLOTS][2] = { { plan->header } };

    for (unsigned i = 0; i < plan->message_count; i++) {
        struct place place = plan->messages[i].place;
        uint64_t bits[2] = { stream->sent[place.channel]++ << 1 | 1 };
        flitsim_slot_put(slots[plan->messages[i].slot], place, bits);
    }
    for (size_t word = 0; word < FLIT_PAYLOAD_BYTES / 8; word++)
        flitsim_store_le64(flit + 8 * word, slots[word / 2][word % 2]);
    unpack(stream, flit, demand);
    assert_int_equal(stream->unpacker.rollover, plan->rollover);
    for (stream->rollover = plan->rollover; stream->rollover >= FLIT_SLOTS;) {
        unpack(stream, all_data, demand);
        stream->rollover -= FLIT_SLOTS;
    }
}

static void check_demand(struct planner *planner, enum direction direction, bool multi_header,
                         unsigned rollover, uint64_t demand)
{
    struct stream stream = { .planner = planner,
                             .unpacker = { .direction = direction, .multi_header = multi_header } };
    unsigned first = flitsim_first_channel(direction);
    uint64_t before[CHANNEL_COUNT];
    uint64_t wanted[2] = { 0 }; /* by whether the channel is urgent */
    uint64_t served[2] = { 0 };

    flitsim_bits_set(&stream.fixed_demand, DEMAND_DIRECTION, direction);
    flitsim_bits_set(&stream.fixed_demand, DEMAND_MULTI_HEADER, multi_header);
    for (unsigned i = 0; i < rollover; i++)
        send(&stream, demand_for(direction == DOWN ? M2S_RWD : S2M_DRS, DEMAND_WAITING, 1));
    assert_int_equal(stream.rollover, rollover);

    memcpy(before, stream.sent, sizeof(before));
    send(&stream, demand);
    send(&stream, 0);
    assert_memory_equal(stream.received, stream.sent, sizeof(stream.sent));

    for (unsigned channel = first; channel < first + CHANNELS_PER_DIRECTION; channel++) {
        uint64_t placed = stream.sent[channel] - before[channel];
        uint64_t waiting = demand_of(demand, channel, DEMAND_WAITING);

        assert_true(placed <= waiting);
        if (placed > 0)
            assert_int_equal(stream.transfers[channel],
                             demand_of(demand, channel, DEMAND_TRANSFER));
        wanted[demand_of(demand, channel, DEMAND_URGENT)] += waiting;
        served[demand_of(demand, channel, DEMAND_URGENT)] += placed;
    }
    assert_int_equal(served[0] + served[1] > 0, wanted[0] + wanted[1] > 0);
    assert_int_equal(served[1] > 0, wanted[1] > 0);
}

/* Tries all that can wait on the channels from `channel` on. Which are urgent or behind is drawn,
 * since that only ranks the flits that are tried anyway. */
static uint64_t check_demands(struct planner *planner, enum direction direction, unsigned channel,
                              uint64_t demand)
{
    static const uint8_t irregular[CHANNEL_COUNT][4] = {
        [H2D_DATA] = { TRANSFER_HALF },
        [M2S_RWD] = { TRANSFER_ENABLES },
        [D2H_DATA] = { TRANSFER_HALF, TRANSFER_ENABLES, TRANSFER_HALF | TRANSFER_ENABLES },
        [S2M_DRS] = { TRANSFER_HALF },
    };
    unsigned first = flitsim_first_channel(direction);
    uint64_t count = 0;

    if (channel == first + CHANNELS_PER_DIRECTION) {
        for (unsigned i = 0; i < 2 * FLIT_SLOTS; i++) {
            uint64_t dice = flitsim_mix(demand * 8 + i);
            uint64_t ranking = 0;
            for (unsigned k = 0; k < CHANNELS_PER_DIRECTION; k++)
                ranking |= demand_for(k, DEMAND_URGENT, (dice >> 8 * k & 3) == 0);
            flitsim_bits_set(&ranking, DEMAND_DATA_AHEAD, dice >> 63);
            check_demand(planner, direction, i % 2, i / 2, demand | ranking);
        }
        return 1;
    }
    for (unsigned waiting = 0; waiting <= flitsim_channels[channel].most_per_flit; waiting++)
        count += check_demands(planner, direction, channel + 1,
                               demand | demand_for(channel, DEMAND_WAITING, waiting));
    for (const uint8_t *transfer = irregular[channel]; *transfer != 0; transfer++)
        count += check_demands(planner, direction, channel + 1,
                               demand | demand_for(channel, DEMAND_WAITING, 1) |
                                   demand_for(channel, DEMAND_TRANSFER, *transfer));
    return count;
}

TEST(every_demand_gives_a_legal_flit_that_serves_the_urgent)
{
    struct arena arena = { 0 };
    struct planner planner;

    assert_true(flitsim_planner_init(&planner, &arena));
    assert_int_equal(check_demands(&planner, DOWN, H2D_REQ, 0), 3 * 5 * 6 * 3 * 3);
    assert_int_equal(check_demands(&planner, UP, D2H_REQ, 0), 5 * 3 * 8 * 3 * 5);
    flitsim_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_demand_gives_a_legal_flit_that_serves_the_urgent),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
