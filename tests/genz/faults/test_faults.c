/* Lost packets and raw ones. */
#include "genz/faults/faults.h"

#include "genz/component/event_bench.h"
#include "genz/pair.h"

/* A Read of 64 bytes at 0x1000, from CID 1 to CID 2 with Tag 1, as genz-utils encodes it. */
static const uint8_t read_bytes[] = {
    0xc2, 0x00, 0x00, 0x63, 0x06, 0x01, 0x10, 0x00, 0x00, 0x00, 0x00, 0x20,
    0x00, 0x00, 0x00, 0x00, 0x00, 0x10, 0x00, 0x00, 0x00, 0x35, 0xa9, 0x95,
};

TEST(only_packets_of_the_sort_are_lost)
{
    static const struct {
        enum genz_sort sort;
        bool at_memory;
        uint64_t of_load, of_store;
    } cases[] = {
        { SORT_ANY, true, 2, 0 },      { SORT_REQUEST, true, 2, 0 },
        { SORT_REQUEST, false, 0, 0 }, { SORT_RESPONSE, false, 2, 0 },
        { SORT_RESPONSE, true, 0, 0 }, { SORT_WRITE, true, 0, 2 },
        { SORT_ACK, false, 0, 2 },     { SORT_EVENT, true, 0, 0 },
        { SORT_HALT, true, 0, 0 },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct pair pair = pair_new();

        pair_start(&pair);
        const struct genz_request_stats *stats = &pair.cpu->component->requests.stats;

        flitsim_genz_lose((cases[i].at_memory ? pair.mem : pair.cpu)->component, cases[i].sort, 2);
        assert_int_equal(pair_load(&pair, 0), 0);
        assert_int_equal(stats->timeouts, cases[i].of_load);
        assert_int_equal(pair_store(&pair, 0, 1), ACCESS_DONE);
        assert_int_equal(stats->timeouts, cases[i].of_load + cases[i].of_store);
        assert_int_equal(pair.link->link->ports[!cases[i].at_memory].stats.lost, stats->timeouts);
        flitsim_genz_link_audit(pair.link->link);
        assert_int_equal(pair.rig->sim.violation_count, 0);
        rig_free(pair.rig);
    }
}

TEST(a_lost_event_or_halt_costs_a_retransmission_and_is_nobodys_fault)
{
    struct event_bench *bench = bench_running();

    flitsim_genz_lose(bench->relay->component, SORT_EVENT, 2);
    flitsim_genz_lose(bench->memory->component, SORT_HALT, 1);
    bench_signal(bench->memory, CAUSE_BIST_FAILURE);
    rig_run(bench->rig);
    assert_int_equal(bench->sent->count, 4);
    assert_int_equal(bench->managers[CID_PFM].count, 2);
    assert_int_equal(bench->rig->log.all.fates[FATE_HALTED], 1);
    bench_free(bench);
}

static void inject(struct pair *pair, const uint8_t *bytes, size_t size_bytes)
{
    flitsim_genz_inject(&pair->cpu->component->interfaces[0], bytes, size_bytes);
    rig_run(pair->rig);
}

TEST(raw_bytes_are_answered_like_any_request)
{
    struct pair pair = pair_new();

    pair_start(&pair);
    inject(&pair, read_bytes, sizeof(read_bytes));
    assert_int_equal(pair.requests->seen[0].fields.address, 0x1000);
    assert_int_equal(pair.answers->seen[0].fields.payload_bytes, 64);
    assert_int_equal(pair.cpu->component->requests.stats.stray_answers, 1);
    rig_free(pair.rig);
}

TEST(raw_bytes_with_a_bad_crc_go_no_further)
{
    struct pair pair = pair_new();
    uint8_t bytes[sizeof(read_bytes)];

    memcpy(bytes, read_bytes, sizeof(bytes));
    bytes[17] ^= 1;
    pair_start(&pair);
    inject(&pair, bytes, sizeof(bytes));
    assert_int_equal(pair.requests->count, 0);
    assert_int_equal(pair.link->link->ports[0].stats.crc_errors, 1);
    rig_free(pair.rig);
}

TEST(the_sender_is_not_blamed_for_raw_bytes)
{
    const struct genz_packet illegal = {
        .fields = { .opcode = GENZ_OP_READ_RESPONSE, .dcid = 2, .reason = REASON_PERMISSION },
    };
    struct pair pair = pair_new();
    uint8_t bytes[GENZ_MOST_BYTES];

    pair_start(&pair);
    inject(&pair, bytes, flitsim_genz_pack(&illegal, bytes));
    assert_int_equal(pair.requests->seen[0].fields.reason, REASON_PERMISSION);
    assert_int_equal(pair.rig->sim.violation_count, 0);
    rig_free(pair.rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_packets_of_the_sort_are_lost),
        cmocka_unit_test(a_lost_event_or_halt_costs_a_retransmission_and_is_nobodys_fault),
        cmocka_unit_test(raw_bytes_are_answered_like_any_request),
        cmocka_unit_test(raw_bytes_with_a_bad_crc_go_no_further),
        cmocka_unit_test(the_sender_is_not_blamed_for_raw_bytes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
