/* The monitor, shown packets by hand; and its silence beside components that keep the rules. */
#include "base/random.h"
#include "genz/component/event_bench.h"
#include "genz/faults/faults.h"
#include "genz/pair.h"

#define TAG 7U
#define REQUEST 42U
#define RNR_100_NS 2U
#define MANAGER 9U

static struct pair started(void)
{
    struct pair pair = pair_new();

    pair_start(&pair);
    return pair;
}

/* Ends a test. `words` are in the only violation, or NULL if there is to be none. */
static void finish(struct pair *pair, const char *words)
{
    assert_int_equal(pair->rig->sim.violation_count, words != NULL);
    if (words != NULL)
        assert_contains(pair->rig->sim.violations[0].message, words);
    rig_free(pair->rig);
}

/* Requests */

static void answer(struct pair *pair, uint32_t request, unsigned reason)
{
    const struct genz_parcel parcel = {
        .notes.request = request,
        .packet.fields = { .tag = TAG, .reason = (uint8_t)reason, .rnr_qd = RNR_100_NS },
    };

    flitsim_genz_watch_inbound(pair->cpu->component, &parcel);
}

static void send_again(struct pair *pair, uint32_t transmission, unsigned fps)
{
    const struct genz_parcel parcel = {
        .notes = { .request = REQUEST, .transmission = transmission },
        .packet.fields = { .opcode = GENZ_OP_READ, .tag = TAG, .fps = (uint8_t)fps },
    };

    flitsim_genz_watch_outbound(pair->cpu->component, &parcel);
}

TEST(a_request_may_be_sent_again_only_after_a_transient_reason)
{
    static const struct {
        unsigned reason;
        const char *words;
    } cases[] = {
        { 0x04, NULL },
        { 0x16, NULL },
        { 0x07, "cpu sent the request with Tag 0x007 again after Reason 0x07" },
        { 0x08, "(component-containment), which is not transient" },
        { 0x3F, "(unassigned)" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct pair pair = started();

        answer(&pair, REQUEST, cases[i].reason);
        send_again(&pair, 1, 0);
        finish(&pair, cases[i].words);
    }
}

TEST(the_conventions_say_what_is_transient)
{
    struct pair pair = started();

    pair.rig->conventions.reason_classes[REASON_PERMISSION] = CLASS_TRANSIENT_ERROR;
    answer(&pair, REQUEST, REASON_PERMISSION);
    send_again(&pair, 1, 0);
    finish(&pair, NULL);
}

TEST(an_rnr_interval_must_be_over_to_the_picosecond)
{
    for (uint64_t early_ps = 0; early_ps <= 1; early_ps++) {
        struct pair pair = started();

        answer(&pair, REQUEST, REASON_RNR_EPOCH0);
        rig_run_for(pair.rig, 100 * NS - early_ps);
        send_again(&pair, 1, 1);
        finish(&pair, early_ps > 0 ? "after an RNR NAK that asked for 100ns" : NULL);
    }
}

TEST(a_retry_must_quote_the_epoch_of_its_last_rnr_nak)
{
    for (unsigned fps = 0; fps < 4; fps++) {
        struct pair pair = started();

        answer(&pair, REQUEST, REASON_RNR_EPOCH0);
        rig_run_for(pair.rig, US);
        send_again(&pair, 1, 1);
        answer(&pair, REQUEST, REASON_RNR_EPOCH1);
        rig_run_for(pair.rig, US);
        send_again(&pair, 2, fps);
        finish(&pair, fps != 2 ? "gave it epoch 1, which is FPS 2" : NULL);
    }
}

TEST(what_an_earlier_request_with_the_tag_was_told_does_not_count)
{
    struct pair pair = started();

    answer(&pair, REQUEST - 1, REASON_PERMISSION);
    send_again(&pair, 1, 0);
    finish(&pair, NULL);
}

TEST(with_two_copies_in_flight_either_answer_may_count)
{
    struct pair pair = started();

    send_again(&pair, 1, 0);
    answer(&pair, REQUEST, REASON_RNR_EPOCH0);
    answer(&pair, REQUEST, REASON_RNR_EPOCH1);
    send_again(&pair, 2, 1);
    finish(&pair, NULL);
}

TEST(a_requester_is_not_blamed_for_obeying_a_forged_answer)
{
    struct pair pair = started();

    answer(&pair, 0, REASON_RNR_EPOCH0);
    answer(&pair, REQUEST, REASON_RNR_EPOCH1);
    send_again(&pair, 1, 1);
    finish(&pair, NULL);
}

TEST(a_read_response_may_tell_only_of_the_media)
{
    for (uint8_t reason = 0; reason < 16; reason++) {
        const struct genz_parcel parcel = {
            .packet.fields = { .opcode = GENZ_OP_READ_RESPONSE, .reason = reason },
        };
        bool is_legal = reason == 0 || reason == 0xC || reason == 0xD || reason == 0xE;
        struct pair pair = started();

        flitsim_genz_watch_outbound(pair.mem->component, &parcel);
        finish(&pair, is_legal ? NULL : "mem sent a Read Response with Reason");
    }
}

/* Events */

static void send_code(struct pair *pair, uint16_t id, uint16_t manager, uint8_t code)
{
    const struct genz_parcel parcel = {
        .packet.fields = { .ocl = OCL_CONTROL,
                           .opcode = GENZ_OP_EVENT,
                           .dcid = manager,
                           .event = code,
                           .event_id = id },
    };

    flitsim_genz_watch_outbound(pair->mem->component, &parcel);
}

static void send_event(struct pair *pair, uint16_t id, uint16_t manager)
{
    send_code(pair, id, manager, 0x09);
}

static void send_a_uert_apart(struct pair *pair, unsigned count, uint16_t manager)
{
    for (unsigned i = 0; i < count; i++) {
        send_event(pair, 1, manager);
        rig_run_for(pair->rig, MS);
    }
}

static void halt(struct pair *pair, unsigned reason)
{
    struct genz_parcel parcel = {
        .packet.fields = { .ocl = OCL_CONTROL,
                           .opcode = GENZ_OP_WRITE,
                           .scid = MANAGER,
                           .tag = TAG,
                           .address = 0x0E,
                           .payload_bytes = 3 },
        .packet.payload = { 0, 0, 0x10 },
    };

    flitsim_genz_watch_inbound(pair->mem->component, &parcel);
    flitsim_genz_turn_round(pair->mem->component, &parcel, GENZ_OP_ACK, reason);
    flitsim_genz_watch_outbound(pair->mem->component, &parcel);
}

TEST(the_uert_must_be_over_to_the_picosecond)
{
    for (uint64_t early_ps = 0; early_ps <= 1; early_ps++) {
        struct pair pair = started();

        send_event(&pair, 1, MANAGER);
        rig_run_for(pair.rig, MS - early_ps);
        send_event(&pair, 1, MANAGER);
        finish(&pair, early_ps > 0 ? "but its UERT is 1ms" : NULL);
    }
}

TEST(each_manager_gets_an_event_33_times_at_most)
{
    for (unsigned count = 33; count <= 34; count++) {
        struct pair pair = started();

        send_a_uert_apart(&pair, 33, MANAGER);
        send_a_uert_apart(&pair, count, MANAGER + 1);
        finish(&pair, count > 33 ? "to the manager at 0000:00a more than 1 + 32 times" : NULL);
    }
}

TEST(only_a_halt_that_was_accepted_ends_an_event)
{
    static const unsigned reasons[] = { REASON_NO_ERROR, REASON_PERMISSION };

    for (size_t i = 0; i < COUNT_OF(reasons); i++) {
        struct pair pair = started();

        send_a_uert_apart(&pair, 1, MANAGER);
        halt(&pair, reasons[i]);
        send_event(&pair, 1, MANAGER);
        finish(&pair, i == 0 ? "again after it had acknowledged Halt UERT" : NULL);
    }
}

TEST(the_next_event_waits_until_the_last_is_given_up)
{
    for (unsigned count = 32; count <= 33; count++) {
        struct pair pair = started();

        send_a_uert_apart(&pair, count, MANAGER);
        send_event(&pair, 2, MANAGER);
        finish(&pair, count < 33 ? "sent Event ID 2 while Event ID 1 was outstanding" : NULL);
    }
}

TEST(only_a_higher_precedence_displaces_and_only_by_convention)
{
    for (unsigned i = 0; i < 4; i++) {
        struct pair pair = started();

        pair.rig->conventions.events_displace = i & 1;
        send_event(&pair, 1, MANAGER);
        send_code(&pair, 2, MANAGER, i & 2 ? 0x04 : 0x09);
        finish(&pair, i != 3 ? "was outstanding" : NULL);
    }
}

TEST(event_ids_rise_by_one_and_wrap)
{
    for (uint16_t next = 0; next <= 1; next++) {
        struct pair pair = started();

        send_event(&pair, 65535, MANAGER);
        halt(&pair, REASON_NO_ERROR);
        send_event(&pair, next, MANAGER);
        finish(&pair, next != 0 ? "from Event ID 65535 to 1, which is not the next" : NULL);
    }
}

TEST(a_reset_starts_events_afresh)
{
    struct pair pair = started();

    send_event(&pair, 5, MANAGER);
    flitsim_genz_power_on(pair.mem->component);
    send_event(&pair, 1, MANAGER);
    finish(&pair, NULL);
}

/* No false alarms */

TEST(an_event_may_be_given_up_behind_a_point_to_point_link_that_fails)
{
    struct pair pair = pair_new();

    pair.link->config.opclasses = GENZ_P2P_CORE;
    pair_start(&pair);
    flitsim_genz_lose(pair.cpu->component, SORT_EVENT, 10);
    bench_signal(pair.mem, CAUSE_BIST_FAILURE);
    rig_run_for(pair.rig, 5 * MS);
    flitsim_genz_link_set_fault(pair.link->link, FAULT_CUT, true);
    rig_run(pair.rig);
    assert_int_not_equal(pair.mem->component->events.counts.fates[FATE_ABANDONED], 0);
    flitsim_genz_link_set_fault(pair.link->link, FAULT_CUT, false);
    bench_signal(pair.mem, CAUSE_BIST_FAILURE);
    rig_run(pair.rig);
    assert_int_not_equal(pair.mem->component->events.counts.fates[FATE_HALTED], 0);
    finish(&pair, NULL);
}

static void do_mischief(struct event_bench *bench, struct random *random)
{
    struct rig_part *victims[] = { bench->memory, bench->relay, bench->requester };
    uint64_t dice = flitsim_random_next(random);
    uint64_t which = dice >> 8;

    switch (dice % 8) {
    case 0:
        flitsim_genz_lose(victims[which % 3]->component, (enum genz_sort)(which / 3 % SORT_COUNT),
                          2);
        break;
    case 1:
        flitsim_genz_memory_force(bench->memory->memory, which % GENZ_REASONS, 3);
        break;
    case 2:
        flitsim_genz_link_set_fault(bench->links[which % 2]->link, FAULT_CUT, which % 6 < 2);
        break;
    case 3:
        bench->managers[CID_PFM + which % 2].dead = which % 4 < 2;
        break;
    case 4:
        bench_signal(bench->memory, which % 2 ? CAUSE_BIST_FAILURE : CAUSE_MEDIA_MAINTENANCE);
        break;
    default:
        for (size_t id = 0; id < 2; id++) {
            rig_poke(bench->memory, rig_interface(bench->memory, id), IFACE_ENABLE, 1);
            rig_poke(bench->relay, rig_interface(bench->relay, id), IFACE_ENABLE, 1);
        }
        for (uint64_t line = 0; line < 12; line++)
            rig_store(bench->requester, line * LINE_BYTES, 1);
    }
}

/* A time-out about as long as the round trip puts several copies in flight. */
TEST(no_mishap_makes_it_blame_a_sound_component)
{
    uint64_t timeouts = 0;
    uint64_t rnr_naks = 0;
    uint64_t abandoned = 0;

    for (uint64_t seed = 0; seed < 48; seed++) {
        struct random random = flitsim_random_stream(seed, "monitor", "mischief");
        struct event_bench *bench = bench_new();

        bench->rig->conventions.events_displace = seed & 1;
        bench->rig->conventions.new_id_for_next_manager = seed & 2;
        bench->rig->conventions.event_retransmissions = seed % 3;
        bench->requester->config.timeout_ps = US;
        bench->memory->memory_config.queue_depth = 2;
        bench->links[0]->config.flight_time_ps = seed & 4 ? 450 * NS : 0;
        bench_start(bench);
        for (unsigned step = 0; step < 200; step++) {
            do_mischief(bench, &random);
            rig_run_for(bench->rig, UINT64_C(1) << flitsim_random_below(&random, 33));
        }
        rig_run(bench->rig);
        timeouts += bench->requester->component->requests.stats.timeouts;
        rnr_naks += bench->memory->component->stats.reasons_sent[REASON_RNR_EPOCH1];
        abandoned += bench->rig->log.all.fates[FATE_ABANDONED];
        bench_free(bench);
    }
    assert_true(timeouts > 1000 && rnr_naks > 1000 && abandoned > 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_request_may_be_sent_again_only_after_a_transient_reason),
        cmocka_unit_test(the_conventions_say_what_is_transient),
        cmocka_unit_test(an_rnr_interval_must_be_over_to_the_picosecond),
        cmocka_unit_test(a_retry_must_quote_the_epoch_of_its_last_rnr_nak),
        cmocka_unit_test(what_an_earlier_request_with_the_tag_was_told_does_not_count),
        cmocka_unit_test(with_two_copies_in_flight_either_answer_may_count),
        cmocka_unit_test(a_requester_is_not_blamed_for_obeying_a_forged_answer),
        cmocka_unit_test(a_read_response_may_tell_only_of_the_media),
        cmocka_unit_test(the_uert_must_be_over_to_the_picosecond),
        cmocka_unit_test(each_manager_gets_an_event_33_times_at_most),
        cmocka_unit_test(only_a_halt_that_was_accepted_ends_an_event),
        cmocka_unit_test(the_next_event_waits_until_the_last_is_given_up),
        cmocka_unit_test(only_a_higher_precedence_displaces_and_only_by_convention),
        cmocka_unit_test(event_ids_rise_by_one_and_wrap),
        cmocka_unit_test(a_reset_starts_events_afresh),
        cmocka_unit_test(an_event_may_be_given_up_behind_a_point_to_point_link_that_fails),
        cmocka_unit_test(no_mishap_makes_it_blame_a_sound_component),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
