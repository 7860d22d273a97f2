/* A Type 3 device at the far end of a link, message by message (CXL 2.0 appendix B). */
#include "cxl/device/type3.h"

#include "cxl/rig.h"

#define BASE (UINT64_C(3) << 50)
#define CAPACITY GIB
#define LINE (BASE + 0x1240)
#define READ_PS (80 * NS)
#define WRITE_PS (20 * NS)
#define CONTROLLER_PS (40 * NS)

/* In place of a MetaValue: MetaField is No-Op. */
#define NO_META 4U

static struct type3_config device_config(void)
{
    return (struct type3_config){
        .capacity_bytes = CAPACITY,
        .media = { .kind = MEDIA_IDEAL, .read_latency_ps = READ_PS, .write_latency_ps = WRITE_PS },
        .latency_ps = CONTROLLER_PS,
        .queue_depth = 64,
        .metadata = true,
    };
}

static struct rig *plug(struct type3_config config, uint64_t credits)
{
    struct link_config link = rig_config();

    link.credits = credits;
    struct rig *rig = rig_new(&link, CXL_MEM, true);
    struct type3 *device = flitsim_type3_new(&rig->sim, "mem0", &config);

    assert_non_null(device);
    flitsim_type3_plug(device, &rig->link->ports[UP]);
    device->decoder = (struct decoder){ BASE, CAPACITY, 8, 1 };
    rig->context = device;
    rig_settle(rig);
    return rig;
}

static void unplug(struct rig *rig)
{
    flitsim_link_audit(rig->link);
    assert_no_violation(&rig->sim);
    rig_free(rig);
}

static struct message request(enum channel channel, unsigned opcode, uint64_t address,
                              unsigned meta)
{
    struct message message = { 0 };

    flitsim_message_init(&message, channel);
    flitsim_message_set(&message, M2S_OPCODE, opcode);
    flitsim_message_set(&message, M2S_META_FIELD, meta == NO_META ? META_NO_OP : META_STATE);
    flitsim_message_set(&message, M2S_META_VALUE, meta % NO_META);
    flitsim_message_set(&message, M2S_TAG, 0xBEEF);
    if (channel == M2S_REQ)
        flitsim_message_set(&message, M2S_REQ_ADDR, address >> 5);
    else
        flitsim_message_set(&message, M2S_RWD_ADDR, address >> 6);
    return message;
}

/* The only response, or NULL. */
static const struct message *exchange(struct rig *rig, const struct message *message)
{
    uint64_t before = rig->received_total;

    rig_send(rig, message);
    rig_settle(rig);
    if (rig->received_total == before)
        return NULL;
    assert_int_equal(rig->received_total, before + 1);
    assert_int_equal(flitsim_message_get(rig_newest(rig), S2M_TAG), 0xBEEF);
    assert_int_equal(flitsim_message_get(rig_newest(rig), S2M_OPCODE), 0); /* Cmp, or MemData */
    return rig_newest(rig);
}

static unsigned meta_of(const struct message *response)
{
    if (flitsim_message_get(response, S2M_META_FIELD) == META_NO_OP)
        return NO_META;
    assert_int_equal(flitsim_message_get(response, S2M_META_FIELD), META_STATE);
    return (unsigned)flitsim_message_get(response, S2M_META_VALUE);
}

struct write {
    uint64_t address;
    uint8_t byte;
    uint64_t skipped; /* the bytes that it leaves alone */
    unsigned meta;
    bool poison;
};

static void write_line(struct rig *rig, struct write write)
{
    struct message message =
        request(M2S_RWD, write.skipped != 0 ? MEM_WR_PTL : MEM_WR, write.address, write.meta);

    flitsim_message_set(&message, M2S_RWD_POISON, write.poison);
    message.transfer = write.skipped != 0 ? TRANSFER_ENABLES : TRANSFER_LINE;
    message.byte_enables = ~write.skipped;
    memset(message.data, write.byte, LINE_BYTES);

    const struct message *response = exchange(rig, &message);
    assert_non_null(response);
    assert_int_equal(response->channel, S2M_NDR);
    assert_int_equal(meta_of(response), NO_META);
}

static const struct message *read_line(struct rig *rig, uint64_t address)
{
    struct message message = request(M2S_REQ, MEM_RD, address, NO_META);
    const struct message *response = exchange(rig, &message);

    assert_non_null(response);
    assert_int_equal(response->channel, S2M_DRS);
    return response;
}

static bool is_poisoned(struct rig *rig, uint64_t address)
{
    return flitsim_message_get(read_line(rig, address), S2M_DRS_POISON);
}

static void assert_filled(const struct message *response, uint8_t byte)
{
    for (size_t i = 0; i < LINE_BYTES; i++)
        assert_int_equal(response->data[i], byte);
}

#define NO_REPLY CHANNEL_COUNT
#define AS_SENT 5U

static const struct legal_pair {
    enum channel channel;
    unsigned opcode;
    bool gives_meta;
    enum channel reply;
    unsigned after[4]; /* the stored metadata, by what it was */
} legal_pairs[] = {
    { M2S_REQ, MEM_RD, true, S2M_DRS, { AS_SENT, AS_SENT, AS_SENT, AS_SENT } },
    { M2S_REQ, MEM_RD, false, S2M_DRS, { 0, 1, 2, 3 } },
    { M2S_REQ, MEM_INV, true, S2M_NDR, { AS_SENT, AS_SENT, AS_SENT, AS_SENT } },
    { M2S_REQ, MEM_INV, false, S2M_NDR, { 0, 1, 2, 3 } },
    { M2S_REQ, MEM_INV_NT, true, S2M_NDR, { AS_SENT, AS_SENT, AS_SENT, AS_SENT } },
    { M2S_REQ, MEM_INV_NT, false, S2M_NDR, { 0, 1, 2, 3 } },
    { M2S_REQ, MEM_RD_DATA, false, S2M_DRS, { META_ANY, 1, META_ANY, META_SHARED } },
    { M2S_REQ, MEM_RD_DATA, true, S2M_DRS, { META_ANY, 1, META_ANY, META_SHARED } },
    { M2S_REQ, MEM_SPEC_RD, false, NO_REPLY, { 0, 1, 2, 3 } },
    { M2S_RWD, MEM_WR, true, S2M_NDR, { AS_SENT, AS_SENT, AS_SENT, AS_SENT } },
    { M2S_RWD, MEM_WR_PTL, true, S2M_NDR, { AS_SENT, AS_SENT, AS_SENT, AS_SENT } },
    { M2S_RWD, MEM_WR, false, S2M_NDR, { 0, 1, 2, 3 } }, /* only after CXL 2.0 */
};

static void check_pair(struct rig *rig, const struct legal_pair *pair, bool stores_meta,
                       unsigned stored, unsigned sent)
{
    struct message message =
        request(pair->channel, pair->opcode, LINE, pair->gives_meta ? sent : NO_META);
    unsigned after = pair->after[stored] == AS_SENT ? sent : pair->after[stored];
    bool writes = pair->channel == M2S_RWD;

    write_line(rig, (struct write){ .address = LINE, .byte = 0x11, .meta = stored });
    flitsim_message_set(&message, M2S_META_VALUE, sent);
    memset(message.data, 0x22, LINE_BYTES);

    const struct message *response = exchange(rig, &message);
    assert_int_equal(response != NULL ? response->channel : NO_REPLY, pair->reply);
    if (response != NULL)
        assert_int_equal(meta_of(response), stores_meta && !writes ? stored : NO_META);
    if (response != NULL && pair->reply == S2M_DRS)
        assert_filled(response, 0x11);

    response = read_line(rig, LINE);
    assert_int_equal(meta_of(response), stores_meta ? after : NO_META);
    assert_int_equal(flitsim_message_get(response, S2M_DRS_POISON), 0);
    assert_filled(response, writes ? 0x22 : 0x11);
}

TEST(each_legal_request_gets_its_reply_with_metadata_and_without)
{
    for (unsigned metadata = 0; metadata < 2; metadata++) {
        struct type3_config config = device_config();

        config.metadata = metadata;
        struct rig *rig = plug(config, 4);
        for (size_t i = 0; i < COUNT_OF(legal_pairs); i++)
            for (unsigned values = 0; values < 16; values++)
                check_pair(rig, &legal_pairs[i], metadata, values / 4, values % 4);
        unplug(rig);
    }
}

static bool is_legal(enum channel channel, unsigned opcode)
{
    for (size_t i = 0; i < COUNT_OF(legal_pairs); i++)
        if (legal_pairs[i].channel == channel && legal_pairs[i].opcode == opcode)
            return true;
    return false;
}

static void assert_refused(struct message message, const char *words)
{
    struct rig *rig = plug(device_config(), 1);

    memset(message.data, 0x22, LINE_BYTES);
    assert_null(exchange(rig, &message));
    assert_violation(&rig->sim, "protocol", words);
    assert_string_equal(rig->sim.violations[0].part, "host");

    /* It changed nothing, and its only credit came back. */
    assert_filled(read_line(rig, LINE), 0);
    write_line(rig, (struct write){ .address = LINE });
    rig_free(rig);
}

TEST(any_other_request_is_a_violation_by_the_host)
{
    for (unsigned channel = M2S_REQ; channel <= M2S_RWD; channel++) {
        for (unsigned opcode = 0; opcode < 16; opcode++) {
            for (unsigned snoop = is_legal(channel, opcode); snoop < 8; snoop++) {
                struct message message = request(channel, opcode, LINE, META_ANY);
                flitsim_message_set(&message, M2S_SNP_TYPE, snoop);
                assert_refused(message, "illegal for a Type 3 device");
            }
        }
    }
    struct message whole = request(M2S_RWD, MEM_WR, LINE, META_ANY);
    whole.transfer = TRANSFER_ENABLES;
    whole.byte_enables = 1;
    assert_refused(whole, "opcode 0x1, SnpType 0, tag 0xbeef, with byte enables");
}

TEST(a_partial_write_changes_only_its_bytes)
{
    struct rig *rig = plug(device_config(), 4);
    struct random random = { 0 };
    uint8_t expected[LINE_BYTES] = { 0 };

    for (uint8_t byte = 1; byte < 40; byte++) {
        uint64_t skipped = byte == 9 ? WHOLE_LINE : flitsim_random_next(&random);

        write_line(rig, (struct write){ .address = LINE, .byte = byte, .skipped = skipped });
        for (size_t i = 0; i < LINE_BYTES; i++)
            expected[i] = skipped >> i & 1 ? expected[i] : byte;
        assert_memory_equal(read_line(rig, LINE)->data, expected, LINE_BYTES);
    }
    assert_filled(read_line(rig, LINE - LINE_BYTES), 0);
    assert_filled(read_line(rig, LINE + LINE_BYTES), 0);
    assert_int_equal(((struct type3 *)rig->context)->stats.partial_writes, 39);
    unplug(rig);
}

TEST(poison_stays_until_a_whole_good_line_is_written)
{
    struct rig *rig = plug(device_config(), 4);
    struct message invalidate = request(M2S_REQ, MEM_INV, LINE, META_SHARED);

    for (uint64_t skipped = 0; skipped <= 1; skipped++) {
        write_line(rig, (struct write){ .address = LINE, .skipped = skipped, .poison = true });
        assert_true(is_poisoned(rig, LINE));
        assert_int_equal(meta_of(read_line(rig, LINE)), NO_META);
        assert_false(is_poisoned(rig, LINE + LINE_BYTES));

        assert_non_null(exchange(rig, &invalidate));
        write_line(rig, (struct write){ .address = LINE, .skipped = 1 });
        assert_true(is_poisoned(rig, LINE));

        write_line(rig, (struct write){ .address = LINE, .byte = 7, .meta = META_ANY });
        assert_false(is_poisoned(rig, LINE));
        assert_filled(rig_newest(rig), 7);
        assert_int_equal(meta_of(rig_newest(rig)), META_ANY);
    }
    unplug(rig);
}

TEST(lines_poisoned_at_boot_go_by_device_address)
{
    static const uint64_t poisoned[] = { 0x140 };
    struct type3_config config = device_config();

    config.poisoned = poisoned;
    config.poisoned_count = COUNT_OF(poisoned);
    struct rig *rig = plug(config, 4);
    struct type3 *device = rig->context;

    /* The second granule of this device is the fifth of the set. */
    device->decoder = (struct decoder){ BASE, 4 * CAPACITY, 8, 4 };
    assert_true(is_poisoned(rig, BASE + 0x440));
    assert_false(is_poisoned(rig, BASE + 0x140));
    assert_int_equal(device->stats.poisoned_reads, 1);
    unplug(rig);
}

TEST(an_undecoded_read_gives_poisoned_ones_and_a_write_is_dropped)
{
    static const uint64_t outside[] = { 0, BASE - LINE_BYTES, BASE + CAPACITY };
    struct rig *rig = plug(device_config(), 1);

    for (size_t i = 0; i < COUNT_OF(outside); i++) {
        write_line(rig, (struct write){ .address = outside[i], .byte = 7 });
        assert_true(is_poisoned(rig, outside[i]));
        assert_filled(rig_newest(rig), 0xFF);
    }
    assert_filled(read_line(rig, BASE), 0);
    assert_filled(read_line(rig, BASE + CAPACITY - LINE_BYTES), 0);
    unplug(rig);
}

TEST(address_bit_5_does_not_choose_the_line)
{
    struct rig *rig = plug(device_config(), 1);

    write_line(rig, (struct write){ .address = LINE, .byte = 7 });
    assert_filled(read_line(rig, LINE + 32), 7);
    unplug(rig);
}

/* Each way takes 30 ns and its flits, and up to a flit time and a SKP of waiting. */
TEST(a_response_comes_after_the_media_and_the_controller)
{
    struct rig *rig = plug(device_config(), 4);
    uint64_t least_ps = flitsim_now(&rig->sim) + 63 * NS + CONTROLLER_PS + READ_PS;

    (void)read_line(rig, LINE);
    assert_in_range(rig->last_arrival_ps, least_ps, least_ps + 7 * NS);
    least_ps = flitsim_now(&rig->sim) + 63 * NS + CONTROLLER_PS + WRITE_PS;
    write_line(rig, (struct write){ .address = LINE });
    assert_in_range(rig->last_arrival_ps, least_ps, least_ps + 7 * NS);
    unplug(rig);
}

TEST(a_full_queue_holds_back_credits_and_then_drains_in_order)
{
    struct type3_config config = device_config();

    config.queue_depth = 5;
    struct rig *rig = plug(config, 3);
    const struct type3 *device = rig->context;

    rig->holds = true;
    for (uint64_t tag = 0; tag < 20; tag++) {
        struct message read = request(M2S_REQ, MEM_RD, LINE, NO_META);
        flitsim_message_set(&read, M2S_TAG, tag);
        rig_send(rig, &read);
    }
    rig_settle(rig);

    /* Three are answered, five fill the queue, and three the link's buffers. */
    assert_int_equal(rig->received_total, 3);
    assert_int_equal(device->stats.reads, 3 + 5);
    assert_int_equal(flitsim_port_queued(&rig->link->ports[DOWN]), 20 - 3 - 5 - 3);

    rig->holds = false;
    for (unsigned i = 0; i < 3; i++)
        rig_release(rig, S2M_DRS);
    rig_settle(rig);
    assert_int_equal(rig->received_total, 20);
    for (uint64_t tag = 0; tag < 20; tag++)
        assert_int_equal(flitsim_message_get(&rig->inbox[tag], S2M_TAG), tag);
    assert_int_equal(device->queue->most_queued, 5);
    unplug(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_legal_request_gets_its_reply_with_metadata_and_without),
        cmocka_unit_test(any_other_request_is_a_violation_by_the_host),
        cmocka_unit_test(a_partial_write_changes_only_its_bytes),
        cmocka_unit_test(poison_stays_until_a_whole_good_line_is_written),
        cmocka_unit_test(lines_poisoned_at_boot_go_by_device_address),
        cmocka_unit_test(an_undecoded_read_gives_poisoned_ones_and_a_write_is_dropped),
        cmocka_unit_test(address_bit_5_does_not_choose_the_line),
        cmocka_unit_test(a_response_comes_after_the_media_and_the_controller),
        cmocka_unit_test(a_full_queue_holds_back_credits_and_then_drains_in_order),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
