/* What a memory answers, and what a requester makes of it. */
#include "genz/pair.h"

static struct pair started_pair(void)
{
    struct pair pair = pair_new();

    pair_start(&pair);
    return pair;
}

TEST(a_positive_acknowledgment_follows_execution_and_carries_the_tag)
{
    struct pair pair = started_pair();
    const struct rig_access *stores[] = { rig_store(pair.cpu, 0, 7), rig_store(pair.cpu, 64, 8) };

    rig_run(pair.rig);
    for (size_t i = 0; i < 2; i++) {
        const struct genz_fields *request = &pair.requests->seen[i].fields;
        const struct genz_fields *ack = &pair.answers->seen[i].fields;

        assert_int_equal(stores[i]->access.result, ACCESS_DONE);
        assert_int_equal(flitsim_genz_format(ack), GENZ_ACK);
        assert_int_equal(ack->reason, 0);
        assert_int_equal(ack->tag, request->tag);
        assert_true(request->scid == 1 && request->dcid == 2 && !request->gc);
        assert_true(ack->scid == 2 && ack->dcid == 1);
        assert_true(request->vc == 1 && ack->vc == 0);
    }
    assert_int_not_equal(pair.requests->seen[0].fields.tag, pair.requests->seen[1].fields.tag);
    assert_int_equal(pair_load(&pair, 0), 7);
    assert_int_equal(pair_load(&pair, 64), 8);
    rig_free(pair.rig);
}

/* At 16 x 32 GT/s with 128b/130b, the 6 words of a read take 381 ps, and the 20 back 1,270. */
TEST(the_stages_of_a_read_add_up_to_its_latency)
{
    struct pair pair = started_pair();
    const struct rig_access *load = rig_load(pair.cpu, 0);
    const uint64_t stages_ps[STAGE_COUNT] = {
        [STAGE_HOST] = 60 * NS,   [STAGE_DOWN] = 30 * NS + 381, [STAGE_MEDIA] = 50 * NS,
        [STAGE_DEVICE] = 40 * NS, [STAGE_UP] = 30 * NS + 1270,
    };

    rig_run(pair.rig);
    assert_memory_equal(load->access.journey.spent_ps, stages_ps, sizeof(stages_ps));
    assert_int_equal(load->done_ps, 210 * NS + 381 + 1270);
    assert_int_equal(flitsim_now(&pair.rig->sim), load->done_ps);
    rig_free(pair.rig);
}

TEST(a_partial_write_stores_only_the_bytes_of_its_mask)
{
    struct pair pair = started_pair();
    struct rig_access *store = rig_prepare(pair.cpu, 0, true, 0xAB);

    store->access.mask = UINT64_C(1) << 63 | 2;
    flitsim_submit(&pair.cpu->requester->core64.memory, &store->access);

    const struct rig_access *load = rig_load(pair.cpu, 0);

    rig_run(pair.rig);
    assert_int_equal(flitsim_genz_format(&pair.requests->seen[0].fields), GENZ_WRITE_PARTIAL);
    for (size_t i = 0; i < LINE_BYTES; i++)
        assert_int_equal(load->access.data[i], i == 1 || i == 63 ? 0xAB : 0);
    rig_free(pair.rig);
}

struct payload_tap {
    struct genz_filter filter;
    uint8_t bytes[GENZ_MOST_PAYLOAD_BYTES];
};

static bool keep_payload(struct genz_filter *filter, struct genz_interface *interface,
                         struct genz_parcel *parcel)
{
    (void)interface;
    memcpy(CONTAINER_OF(filter, struct payload_tap, filter)->bytes, parcel->packet.payload,
           parcel->packet.fields.payload_bytes);
    return true;
}

TEST(requests_of_any_size_and_alignment_act_like_an_array_of_bytes)
{
    struct pair pair = started_pair();
    struct payload_tap tap = { .filter.inbound = keep_payload };
    struct random random = { 4 };
    uint8_t model[1024] = { 0 };

    pair.rig->fabric.bytes = true;
    flitsim_genz_add_filter(pair.cpu->component, &tap.filter);
    for (size_t round = 0; round < 900; round++) {
        static const uint8_t opcodes[] = { GENZ_OP_WRITE, GENZ_OP_WRITE_PARTIAL, GENZ_OP_READ };
        struct genz_parcel *parcel = pair_forge(&pair, OCL_CORE64, opcodes[round % 3]);
        struct genz_fields *fields = &parcel->packet.fields;
        bool is_partial = fields->opcode == GENZ_OP_WRITE_PARTIAL;
        uint16_t size = is_partial ? 64 : (uint16_t)(1 + flitsim_random_below(&random, 256));
        size_t address = fields->address = flitsim_random_below(&random, sizeof(model) - size);

        if (fields->opcode == GENZ_OP_READ) {
            fields->rd_size = size;
            assert_int_equal(pair_send(&pair, parcel)->payload_bytes, size);
            assert_memory_equal(tap.bytes, model + address, size);
            continue;
        }
        fields->payload_bytes = size;
        fields->mask = is_partial ? flitsim_random_next(&random) : 0;
        for (size_t i = 0; i < size; i++) {
            parcel->packet.payload[i] = (uint8_t)flitsim_random_next(&random);
            if (!is_partial || (fields->mask >> i & 1))
                model[address + i] = parcel->packet.payload[i];
        }
        assert_int_equal(pair_send(&pair, parcel)->reason, 0);
    }
    rig_free(pair.rig);
}

static struct genz_parcel *forge_write(struct pair *pair)
{
    struct genz_parcel *parcel = pair_forge(pair, OCL_CORE64, GENZ_OP_WRITE);

    parcel->packet.fields.payload_bytes = LINE_BYTES;
    memset(parcel->packet.payload, 0x55, LINE_BYTES);
    return parcel;
}

TEST(a_negative_acknowledgment_names_what_validation_or_execution_found)
{
    struct pair pair = started_pair();
    struct genz_parcel *parcel = forge_write(&pair);

    parcel->packet.fields.fps = 3;
    assert_int_equal(pair_send(&pair, parcel)->reason, 0x03);
    assert_int_equal(pair_send(&pair, pair_forge(&pair, OCL_CORE64, GENZ_OP_READ))->reason, 0x03);
    assert_int_equal(pair_send(&pair, pair_forge(&pair, OCL_CORE64, 0x0C))->reason, 0x02);
    assert_int_equal(pair_send(&pair, pair_forge(&pair, OCL_CONTROL, 0x09))->reason, 0x02);

    parcel = forge_write(&pair);
    parcel->packet.fields.address = RIG_WINDOW_BYTES - LINE_BYTES + 1;
    assert_int_equal(pair_send(&pair, parcel)->reason, 0x15);
    parcel = forge_write(&pair);
    parcel->packet.fields.address = UINT64_MAX;
    assert_int_equal(pair_send(&pair, parcel)->reason, 0x15);
    assert_int_equal(pair_load(&pair, 0), 0);
    assert_int_equal(pair_load(&pair, RIG_WINDOW_BYTES - LINE_BYTES), 0);
    rig_free(pair.rig);
}

TEST(every_explicit_class_is_acknowledged_in_the_core_64_format)
{
    struct pair pair = started_pair();

    for (unsigned ocl = 0; ocl < 32; ocl++) {
        const struct genz_fields *ack = pair_send(&pair, pair_forge(&pair, ocl, 0x1F));

        assert_int_equal(flitsim_genz_format(ack), GENZ_ACK);
        assert_int_equal(ack->ocl, ocl == OCL_CONTROL);
        assert_int_equal(ack->tag, 0x123);
        assert_int_equal(ack->reason, 0x02);
    }
    rig_free(pair.rig);
}

TEST(validations_go_in_the_order_of_the_conventions)
{
    static const uint8_t reasons[VALIDATION_COUNT] = { 0x03, 0x02, 0x06, 0x07 };
    struct pair pair = pair_new();

    pair.mem->config.akey_mask = 2;
    pair.mem->memory_config.read_only = true;
    pair_start(&pair);
    for (unsigned first = 0; first < VALIDATION_COUNT; first++) {
        struct genz_parcel *parcel = forge_write(&pair);

        for (unsigned i = 0; i < VALIDATION_COUNT; i++)
            pair.rig->conventions.validation_order[i] = (uint8_t)((first + i) % VALIDATION_COUNT);
        parcel->packet.fields.fps = 3;
        parcel->packet.fields.lp = true;
        assert_int_equal(pair_send(&pair, parcel)->reason, reasons[first]);
    }
    rig_free(pair.rig);
}

TEST(a_write_that_wants_no_acknowledgment_gets_none)
{
    struct pair pair = started_pair();
    struct genz_parcel *parcel = forge_write(&pair);

    parcel->packet.fields.un = true;
    flitsim_genz_send(pair.cpu->component, &pair.cpu->component->interfaces[0], parcel);
    rig_run(pair.rig);
    assert_int_equal(pair.answers->count, 0);
    assert_int_equal(pair.mem->memory->queued, 0);
    assert_int_equal(pair_load(&pair, 0), 0x55);
    rig_free(pair.rig);
}

/* A letter for each code: No error, Transient, or Final. Unassigned codes are final. */
static const char classes[] = "NFFFTFFFFFTTTFFFTFTFFFTNNNTFTFNFNFFFFFFNFNNFFFFFFFFFFFFFFFFFFFFF";

TEST(a_request_goes_again_after_a_transient_reason_and_never_after_another)
{
    for (unsigned reason = 0; reason < GENZ_REASONS; reason++) {
        struct pair pair = started_pair();

        flitsim_genz_memory_force(pair.mem->memory, reason, 1);

        bool stored = pair_store(&pair, 0, 9) == ACCESS_DONE;

        assert_int_equal(pair.answers->seen[0].fields.reason, reason);
        assert_int_equal(pair.cpu->component->requests.stats.reasons_received[reason], 1);
        assert_int_equal(pair.requests->count, classes[reason] == 'T' ? 2 : 1);
        assert_int_equal(stored, classes[reason] != 'F');
        assert_int_equal(pair_load(&pair, 0), stored ? 9 : 0);
        assert_int_equal(pair.rig->sim.violation_count, 0);
        rig_free(pair.rig);
    }
}

TEST(a_read_response_tells_only_the_state_of_the_media)
{
    static const struct {
        unsigned reason;
        enum genz_format format;
        enum access_result result;
    } cases[] = {
        { 0x0C, GENZ_READ_RESPONSE, ACCESS_DONE },
        { 0x0D, GENZ_READ_RESPONSE, ACCESS_POISONED },
        { 0x0E, GENZ_READ_RESPONSE, ACCESS_POISONED },
        { 0x11, GENZ_ACK, ACCESS_REFUSED },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct pair pair = started_pair();
        const struct rig_access *load = rig_load(pair.cpu, 128);

        flitsim_genz_memory_spoil(pair.mem->memory, 128, cases[i].reason);
        rig_run(pair.rig);
        assert_int_equal(pair.answers->count, 1);
        assert_int_equal(pair.answers->seen[0].fields.reason, cases[i].reason);
        assert_int_equal(flitsim_genz_format(&pair.answers->seen[0].fields), cases[i].format);
        assert_int_equal(load->access.result, cases[i].result);

        /* A write cures the line, unless the error has contained the memory. */
        (void)pair_store(&pair, 128, 1);
        rig_load(pair.cpu, 128);
        rig_run(pair.rig);
        assert_int_equal(pair.answers->seen[2].fields.reason, cases[i].reason == 0x11 ? 0x08 : 0);
        rig_free(pair.rig);
    }
}

TEST(a_memory_that_is_hot_or_off_refuses_until_power_is_restored)
{
    static const enum genz_cause causes[] = { CAUSE_THERMAL_SHUTDOWN, CAUSE_POWER_OFF };

    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        struct pair pair = started_pair();
        struct genz_occurrence what = flitsim_genz_occurrence(causes[i]);

        flitsim_genz_undergo(pair.mem->component, &what);
        assert_int_equal(pair_store(&pair, 0, 1), ACCESS_REFUSED);
        assert_int_equal(pair.answers->seen[0].fields.reason, 0x1D);
        what.cause = CAUSE_POWER_RESTORED;
        flitsim_genz_undergo(pair.mem->component, &what);
        assert_int_equal(pair_store(&pair, 0, 1), ACCESS_DONE);
        rig_free(pair.rig);
    }
}

TEST(a_control_request_needs_the_managers_uuid_once_that_is_enabled)
{
    struct pair pair = started_pair();

    rig_poke(pair.mem, CORE_MGR_UUID, FIELD(0, 8), 0x77);
    rig_poke(pair.mem, 0, CORE_MGR_UUID_ENABLE, 1);
    for (uint8_t first = 0x76; first <= 0x77; first++) {
        struct genz_parcel *parcel = pair_forge(&pair, OCL_CONTROL, GENZ_OP_READ);

        parcel->packet.mgr_uuid = (struct uuid){ { first } };

        const struct genz_fields *answer = pair_send(&pair, parcel);

        assert_int_equal(answer->reason, first == 0x77 ? 0 : 0x07);
        assert_int_equal(answer->payload_bytes, first == 0x77 ? 256 : 0);
    }
    rig_free(pair.rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_positive_acknowledgment_follows_execution_and_carries_the_tag),
        cmocka_unit_test(the_stages_of_a_read_add_up_to_its_latency),
        cmocka_unit_test(a_partial_write_stores_only_the_bytes_of_its_mask),
        cmocka_unit_test(requests_of_any_size_and_alignment_act_like_an_array_of_bytes),
        cmocka_unit_test(a_negative_acknowledgment_names_what_validation_or_execution_found),
        cmocka_unit_test(every_explicit_class_is_acknowledged_in_the_core_64_format),
        cmocka_unit_test(validations_go_in_the_order_of_the_conventions),
        cmocka_unit_test(a_write_that_wants_no_acknowledgment_gets_none),
        cmocka_unit_test(a_request_goes_again_after_a_transient_reason_and_never_after_another),
        cmocka_unit_test(a_read_response_tells_only_the_state_of_the_media),
        cmocka_unit_test(a_memory_that_is_hot_or_off_refuses_until_power_is_restored),
        cmocka_unit_test(a_control_request_needs_the_managers_uuid_once_that_is_enabled),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
