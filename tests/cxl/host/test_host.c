/* A host at the near end of a link, with the test as its device. */
#include "cxl/host/host.h"

#include "cxl/rig.h"

#define OWN_BYTES (100 * MIB)
#define BASE (256 * MIB)
#define HOST_PS (65 * NS)
#define MEDIA_PS (50 * NS)

struct tracked {
    struct access access;
    const struct sim *sim;
    uint64_t done_ps; /* NEVER until then */
};

static struct rig *new_host(uint64_t tags, size_t most_windows)
{
    struct link_config link = rig_config();
    struct host_config config = {
        .capacity_bytes = OWN_BYTES,
        .media = { .kind = MEDIA_IDEAL, .read_latency_ps = MEDIA_PS, .write_latency_ps = 1 * NS },
        .latency_ps = HOST_PS,
        .tags = tags,
    };
    struct rig *rig = rig_new(&link, CXL_MEM, true);
    struct host *host = flitsim_host_new(&rig->sim, "cpu", &config, most_windows);

    assert_non_null(host);
    struct window window = {
        .decoder = { .size_bytes = GIB, .granule_shift = 8, .ways = 1 },
        .targets = { flitsim_host_add_root_port(host, &rig->link->ports[DOWN]) },
    };
    assert_non_null(window.targets[0]);
    flitsim_host_map(host, &window);
    assert_int_equal(window.decoder.base, BASE);
    rig->context = host;
    rig_settle(rig);
    return rig;
}

static void note_completion(struct access *access)
{
    struct tracked *tracked = CONTAINER_OF(access, struct tracked, access);

    assert_int_equal(tracked->done_ps, NEVER);
    tracked->done_ps = flitsim_now(tracked->sim);
}

/* A load if `mask` is zero. A store writes 0x5A. */
static struct tracked *submit(struct rig *rig, uint64_t address, uint64_t mask)
{
    struct host *host = rig->context;
    struct tracked *tracked = ARENA_NEW(&rig->sim.arena, struct tracked);

    assert_non_null(tracked);
    tracked->sim = &rig->sim;
    tracked->done_ps = NEVER;
    tracked->access.address = address;
    tracked->access.mask = mask != 0 ? mask : WHOLE_LINE;
    tracked->access.write = mask != 0;
    tracked->access.complete = note_completion;
    memset(tracked->access.data, 0x5A, LINE_BYTES);
    flitsim_journey_begin(&tracked->access.journey, flitsim_now(&rig->sim));
    flitsim_submit(&host->memory, &tracked->access);
    assert_int_equal(tracked->done_ps, NEVER);
    return tracked;
}

static struct message response_to(const struct message *request)
{
    struct message response = { 0 };

    flitsim_message_init(&response, request->channel == M2S_REQ ? S2M_DRS : S2M_NDR);
    flitsim_message_set(&response, S2M_TAG, flitsim_message_get(request, M2S_TAG));
    memset(response.data, (uint8_t)flitsim_message_get(request, M2S_REQ_ADDR), LINE_BYTES);
    return response;
}

/* Answers the request that came in that place. */
static void answer(struct rig *rig, size_t index)
{
    struct message response = response_to(&rig->inbox[index]);

    assert_true(index < rig->received_total);
    rig_send(rig, &response);
    rig_settle(rig);
}

static void assert_result(const struct tracked *tracked, enum access_result result)
{
    assert_int_not_equal(tracked->done_ps, NEVER);
    assert_int_equal(tracked->access.result, result);
}

TEST(accesses_become_the_requests_of_a_type_3_host)
{
    struct rig *rig = new_host(8, 1);

    (void)submit(rig, BASE + 0x40, 0);
    rig_settle(rig);
    /* Valid, MemRd, no snoop, Meta No-Op, tag 0, then address bits 51:5. */
    assert_int_equal(rig_newest(rig)->channel, M2S_REQ);
    assert_int_equal(rig_newest(rig)->bits[0], 0x303 | (BASE + 0x40) >> 5 << 28);

    struct tracked *whole = submit(rig, BASE + 0x80, WHOLE_LINE);
    rig_settle(rig);
    /* Valid, MemWr, no snoop, Meta0-State Invalid, tag 1, then address bits 51:6. */
    assert_int_equal(rig_newest(rig)->channel, M2S_RWD);
    assert_int_equal(rig_newest(rig)->bits[0], 0x1003 | (BASE + 0x80) >> 6 << 28);
    assert_int_equal(rig_newest(rig)->transfer, TRANSFER_LINE);
    assert_memory_equal(rig_newest(rig)->data, whole->access.data, LINE_BYTES);

    (void)submit(rig, BASE + 0xC0, 0xFF00);
    rig_settle(rig);
    assert_int_equal(flitsim_message_get(rig_newest(rig), M2S_OPCODE), MEM_WR_PTL);
    assert_int_equal(rig_newest(rig)->transfer, TRANSFER_ENABLES);
    assert_int_equal(rig_newest(rig)->byte_enables, 0xFF00);
    rig_free(rig);
}

TEST(tags_bound_the_requests_and_match_responses_in_any_order)
{
    static const size_t order[] = { 2, 0, 4, 3, 1 };
    struct rig *rig = new_host(3, 1);
    struct tracked *loads[COUNT_OF(order)];

    for (size_t i = 0; i < COUNT_OF(loads); i++)
        loads[i] = submit(rig, BASE + i * LINE_BYTES, 0);
    rig_settle(rig);
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        assert_int_equal(rig->received_total, min_u64(3 + i, COUNT_OF(loads)));
        assert_int_equal(loads[order[i]]->done_ps, NEVER);
        answer(rig, order[i]);
        assert_result(loads[order[i]], ACCESS_DONE);
        assert_int_equal(loads[order[i]]->access.data[63], 2 * order[i]);
    }
    assert_int_equal(loads[2]->access.journey.spent_ps[STAGE_TAG_WAIT], 0);
    assert_true(loads[3]->access.journey.spent_ps[STAGE_TAG_WAIT] > HOST_PS);
    flitsim_link_audit(rig->link);
    assert_no_violation(&rig->sim);
    rig_free(rig);
}

static void answer_at_once(struct rig *rig, const struct message *request)
{
    struct message response = response_to(request);

    rig_send(rig, &response);
}

TEST(all_65536_tags_can_be_in_use)
{
    struct rig *rig = new_host(65536, 1);
    struct tracked *last = NULL;

    rig->on_message = answer_at_once;
    for (uint64_t line = 0; line < 65536; line++)
        last = submit(rig, BASE + line * LINE_BYTES, 0);
    rig_settle(rig);
    assert_int_equal(flitsim_message_get(rig_newest(rig), M2S_TAG), 0xFFFF);
    assert_result(last, ACCESS_DONE);
    assert_no_violation(&rig->sim);
    rig_free(rig);
}

TEST(a_write_is_alone_on_its_line_and_other_lines_pass)
{
    struct rig *rig = new_host(8, 1);

    (void)submit(rig, BASE, 0);
    (void)submit(rig, BASE, 0);
    struct tracked *store = submit(rig, BASE, WHOLE_LINE);
    struct tracked *load = submit(rig, BASE, 0);
    (void)submit(rig, BASE + LINE_BYTES, 0);
    rig_settle(rig);
    assert_int_equal(rig->received[M2S_REQ], 3);

    answer(rig, 1);
    assert_int_equal(rig->received[M2S_RWD], 0);
    answer(rig, 0);
    assert_int_equal(rig->received[M2S_RWD], 1);
    assert_int_equal(rig->received[M2S_REQ], 3);
    answer(rig, 3);
    assert_result(store, ACCESS_DONE);
    answer(rig, 4);
    assert_result(load, ACCESS_DONE);
    assert_true(load->access.journey.spent_ps[STAGE_ORDER_WAIT] >
                store->access.journey.spent_ps[STAGE_ORDER_WAIT]);
    rig_free(rig);
}

TEST(poison_fails_the_load)
{
    struct rig *rig = new_host(8, 1);
    struct tracked *load = submit(rig, BASE, 0);

    rig_settle(rig);
    struct message response = response_to(rig_newest(rig));
    flitsim_message_set(&response, S2M_DRS_POISON, 1);
    rig_send(rig, &response);
    rig_settle(rig);
    assert_result(load, ACCESS_POISONED);
    assert_no_violation(&rig->sim);
    rig_free(rig);
}

TEST(an_illegal_response_is_reported_and_completes_nothing)
{
    static const struct {
        uint64_t mask;
        enum channel channel;
        unsigned opcode, tag;
        uint8_t transfer;
        const char *words;
    } cases[] = {
        { 0, S2M_DRS, 0, 1, TRANSFER_LINE, "tag 0x0001, but no request has that tag" },
        { 0, S2M_DRS, 0, 8, TRANSFER_LINE, "no request has that tag" },
        { 0, S2M_NDR, NDR_CMP, 0, TRANSFER_LINE, "the request was a read" },
        { 1, S2M_DRS, 0, 0, TRANSFER_LINE, "the request was a write" },
        { 1, S2M_NDR, NDR_CMP_E, 0, TRANSFER_LINE, "does not use that opcode" },
        { 0, S2M_DRS, 1, 0, TRANSFER_LINE, "does not use that opcode" },
        { 0, S2M_DRS, 0, 0, TRANSFER_HALF, "only whole lines" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct rig *rig = new_host(8, 1);
        struct tracked *tracked = submit(rig, BASE, cases[i].mask);
        struct message response = { 0 };

        rig_settle(rig);
        flitsim_message_init(&response, cases[i].channel);
        flitsim_message_set(&response, S2M_OPCODE, cases[i].opcode);
        flitsim_message_set(&response, S2M_TAG, cases[i].tag);
        response.transfer = cases[i].transfer;
        rig_send(rig, &response);
        rig_settle(rig);
        assert_int_equal(tracked->done_ps, NEVER);

        answer(rig, 0);
        assert_result(tracked, ACCESS_DONE);
        flitsim_link_audit(rig->link);
        assert_violation(&rig->sim, "protocol", cases[i].words);
        assert_string_equal(rig->sim.violations[0].part, "device");
        rig_free(rig);
    }
}

TEST(its_own_memory_holds_data_and_takes_the_host_and_the_media)
{
    struct rig *rig = new_host(8, 1);
    uint64_t start_ps = flitsim_now(&rig->sim);
    struct tracked *before = submit(rig, OWN_BYTES - LINE_BYTES, 0);
    struct tracked *store = submit(rig, OWN_BYTES - LINE_BYTES, 0x6);
    struct tracked *after = submit(rig, OWN_BYTES - LINE_BYTES, 0);

    rig_settle(rig);
    assert_int_equal(before->done_ps, start_ps + HOST_PS + MEDIA_PS);
    assert_int_equal(store->done_ps, before->done_ps + HOST_PS + 1 * NS);
    assert_result(after, ACCESS_DONE);
    assert_memory_equal(before->access.data, "\0\0\0\0", 4);
    assert_memory_equal(after->access.data, "\0\x5A\x5A\0", 4);
    assert_int_equal(rig->received_total, 0);
    rig_free(rig);
}

/* Windows of 1 MiB each start on 256 MiB, which leaves a hole after every one. */
TEST(only_addresses_in_a_window_reach_the_link)
{
    for (size_t added = 0; added < 9; added++) {
        struct rig *rig = new_host(64, 1 + added);
        struct host *host = rig->context;
        struct window window = host->windows[0];
        struct tracked *misses[2] = { submit(rig, OWN_BYTES, 0), submit(rig, BASE + 9 * GIB, 1) };

        rig->on_message = answer_at_once;
        window.decoder.size_bytes = MIB;
        for (size_t i = 0; i < added; i++)
            flitsim_host_map(host, &window);
        for (size_t i = 0; i < added; i++) {
            uint64_t base = BASE + GIB + i * 256 * MIB;
            struct tracked *first = submit(rig, base, 0);
            struct tracked *last = submit(rig, base + MIB - LINE_BYTES, 0);
            struct tracked *past = submit(rig, base + MIB, 0);

            rig_settle(rig);
            assert_result(first, ACCESS_DONE);
            assert_result(last, ACCESS_DONE);
            assert_result(past, ACCESS_UNREACHABLE);
        }
        rig_settle(rig);
        assert_result(misses[0], ACCESS_UNREACHABLE);
        assert_result(misses[1], ACCESS_UNREACHABLE);
        assert_int_equal(rig->received_total, 2 * added);
        rig_free(rig);
    }
}

TEST(an_interleaved_window_deals_granules_to_its_root_ports)
{
    static const char *const names[] = { "mem0", "mem1", "mem2" };
    struct link_config config = rig_config();
    struct rig *rig = new_host(8, 2);
    struct host *host = rig->context;
    struct window window = { .decoder = { .size_bytes = 3 * GIB, .granule_shift = 9, .ways = 3 } };
    struct link *links[COUNT_OF(names)];

    for (size_t way = 0; way < COUNT_OF(names); way++) {
        links[way] = flitsim_link_new(&rig->fabric, names[way], &config, CXL_MEM);
        assert_non_null(links[way]);
        links[way]->ports[UP].user.name = window.names[way] = names[way];
        window.targets[way] = flitsim_host_add_root_port(host, &links[way]->ports[DOWN]);
    }
    flitsim_host_map(host, &window);
    for (size_t granule = 0; granule < 7; granule++) {
        uint64_t address = window.decoder.base + granule * 512 + 448;

        (void)submit(rig, address, 0);
        assert_int_equal(flitsim_port_queued(&links[granule % 3]->ports[DOWN]), granule / 3 + 1);
        assert_string_equal(flitsim_host_part_at(host, address), names[granule % 3]);
    }
    assert_string_equal(flitsim_host_part_at(host, 0), "cpu");
    rig_free(rig);
}

static void damage_all(struct rig *rig, enum direction direction, uint8_t flit[FLIT_BYTES])
{
    (void)rig;
    flit[direction] ^= 1;
}

TEST(a_failed_link_fails_what_is_sent_what_waits_and_what_comes_later)
{
    struct rig *rig = new_host(2, 1);
    struct tracked *open[] = { NULL, NULL, NULL, NULL, NULL };

    rig->tap = damage_all;
    for (size_t i = 0; i < 4; i++)
        open[i] = submit(rig, BASE + i % 3 * LINE_BYTES, WHOLE_LINE);
    rig_settle(rig);
    open[4] = submit(rig, BASE, 0);
    struct tracked *local = submit(rig, 0, 0);
    rig_settle(rig);

    for (size_t i = 0; i < COUNT_OF(open); i++)
        assert_result(open[i], ACCESS_UNREACHABLE);
    assert_result(local, ACCESS_DONE);
    assert_violation(&rig->sim, "link", "link failure");
    rig_free(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(accesses_become_the_requests_of_a_type_3_host),
        cmocka_unit_test(tags_bound_the_requests_and_match_responses_in_any_order),
        cmocka_unit_test(all_65536_tags_can_be_in_use),
        cmocka_unit_test(a_write_is_alone_on_its_line_and_other_lines_pass),
        cmocka_unit_test(poison_fails_the_load),
        cmocka_unit_test(an_illegal_response_is_reported_and_completes_nothing),
        cmocka_unit_test(its_own_memory_holds_data_and_takes_the_host_and_the_media),
        cmocka_unit_test(only_addresses_in_a_window_reach_the_link),
        cmocka_unit_test(an_interleaved_window_deals_granules_to_its_root_ports),
        cmocka_unit_test(a_failed_link_fails_what_is_sent_what_waits_and_what_comes_later),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
