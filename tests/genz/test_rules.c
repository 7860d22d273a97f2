/* Rules that hold for every sort of component, request or held event. */
#include "genz/component/event_bench.h"
#include "genz/pair.h"

TEST(every_class_of_component_acknowledges_a_request_either_way)
{
    static const enum genz_class classes[] = { GENZ_CLASS_MEMORY, GENZ_CLASS_SWITCH,
                                               GENZ_CLASS_PROCESSOR };

    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        struct pair pair = { .rig = rig_new() };

        pair.cpu = rig_add(pair.rig, "cpu", GENZ_CLASS_PROCESSOR);
        pair.mem = rig_add(pair.rig, "other", classes[i]);
        pair.link = rig_connect(pair.cpu, pair.mem);
        pair_start(&pair);

        struct genz_parcel *write = pair_forge(&pair, OCL_CONTROL, GENZ_OP_WRITE);
        write->packet.fields.payload_bytes = 1;

        const struct genz_fields *positive = pair_send(&pair, write);
        const struct genz_fields *negative = pair_send(&pair, pair_forge(&pair, OCL_CORE64, 0x1F));
        assert_true(flitsim_genz_format(positive) == GENZ_ACK && positive->reason == 0x00);
        assert_true(flitsim_genz_format(negative) == GENZ_ACK && negative->reason == 0x02);
        rig_free(pair.rig);
    }
}

TEST(a_full_memory_gives_an_rnr_nak_to_a_read_a_write_or_a_partial_write)
{
    static const enum genz_format formats[] = { GENZ_READ, GENZ_WRITE, GENZ_WRITE_PARTIAL };

    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        struct pair pair = pair_new();

        pair.mem->memory_config.queue_depth = 1;
        pair_start(&pair);
        rig_load(pair.cpu, 0);

        struct rig_access *second = rig_prepare(pair.cpu, LINE_BYTES, formats[i] != GENZ_READ, 1);
        if (formats[i] == GENZ_WRITE_PARTIAL)
            second->access.mask = 1;
        flitsim_submit(&pair.cpu->requester->core64.memory, &second->access);
        rig_run(pair.rig);
        assert_int_equal(flitsim_genz_format(&pair.requests->seen[1].fields), formats[i]);
        assert_int_equal(pair.answers->seen[0].fields.tag, pair.requests->seen[1].fields.tag);
        assert_in_range(pair.answers->seen[0].fields.reason, 0x0A, 0x0B);
        assert_int_equal(pair.requests->count, 3);
        assert_int_not_equal(second->done_ps, NEVER);
        assert_int_equal(second->access.result, ACCESS_DONE);
        rig_free(pair.rig);
    }
}

TEST(an_event_that_waits_keeps_its_code_culprit_interface_and_es)
{
    static const struct genz_occurrence occurrences[] = {
        { CAUSE_BIST_FAILURE, GENZ_NO_INTERFACE, 0x1001, 0, 11 },
        { CAUSE_MALICIOUS_PACKET, 1, 0x2002, 0, 22 },
        { CAUSE_NON_FATAL_ERROR, 0, 0x3003, 0, 33 },
    };
    static const uint8_t codes[] = { 0x2A, 0x02, 0x22 };
    struct event_bench *bench = bench_running();

    for (size_t i = 0; i < COUNT_OF(occurrences); i++)
        flitsim_genz_signal(bench->memory->component, &occurrences[i]);
    rig_run(bench->rig);
    for (size_t i = 1; i < COUNT_OF(occurrences); i++) {
        const struct genz_fields *heard = &bench->managers[CID_PFM].heard[i];

        assert_int_equal(heard->event, codes[i]);
        assert_true(heard->rc_sid == i + 1 && heard->rc_cid == i + 1);
        assert_true(heard->iv && heard->interface == occurrences[i].interface);
        assert_int_equal(heard->es, occurrences[i].es);
    }
    bench_free(bench);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_class_of_component_acknowledges_a_request_either_way),
        cmocka_unit_test(a_full_memory_gives_an_rnr_nak_to_a_read_a_write_or_a_partial_write),
        cmocka_unit_test(an_event_that_waits_keeps_its_code_culprit_interface_and_es),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
