/* Several events at once: their precedence, their slots, and the log of their lives. */
#include "base/random.h"
#include "genz/component/event_bench.h"

#define assert_heard(bench, ...) \
    check_heard(bench, (const uint8_t[]){ __VA_ARGS__ }, sizeof((const uint8_t[]){ __VA_ARGS__ }))

/* Runs to the end. The PFM has then heard just those codes, with Event IDs from 1 up. */
static void check_heard(struct event_bench *bench, const uint8_t *codes, size_t count)
{
    const struct listener *pfm = &bench->managers[CID_PFM];

    rig_run(bench->rig);
    assert_int_equal(pfm->count, count);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(pfm->heard[i].event, codes[i]);
        assert_int_equal(pfm->heard[i].event_id, i + 1);
    }
}

static void signal_one_of_each_level(struct event_bench *bench)
{
    bench_signal(bench->memory, CAUSE_LOW_POWER_ENTRY);
    bench_signal(bench->memory, CAUSE_NON_FATAL_ERROR);
    bench_signal(bench->memory, CAUSE_MALICIOUS_PACKET);
    bench_signal(bench->memory, CAUSE_FATAL_ERROR);
}

/* Leaves a resource event outstanding, with a critical one behind it. */
static void signal_low_then_high(struct event_bench *bench)
{
    bench->managers[CID_PFM].dead = true;
    bench_signal(bench->memory, CAUSE_MEDIA_MAINTENANCE);
    rig_run_for(bench->rig, 10 * US);
    bench_signal(bench->memory, CAUSE_FATAL_ERROR);
}

/* Precedence */

TEST(critical_goes_before_serious_before_recoverable_before_resource)
{
    struct event_bench *bench = bench_running();

    signal_one_of_each_level(bench);
    assert_heard(bench, 0x23, 0x02, 0x22, 0x16);
    bench_free(bench);
}

TEST(a_convention_can_give_a_code_another_level)
{
    struct event_bench *bench = bench_running();

    bench->rig->conventions.event_levels[0x16] = LEVEL_CRITICAL;
    bench->rig->conventions.event_levels[0x23] = LEVEL_RESOURCE;
    signal_one_of_each_level(bench);
    assert_heard(bench, 0x16, 0x02, 0x22, 0x23);
    bench_free(bench);
}

TEST(within_a_level_the_oldest_goes_first)
{
    struct event_bench *bench = bench_running();

    bench_signal_at(bench->memory, CAUSE_NEW_PEER, 1);
    bench_signal(bench->memory, CAUSE_MEDIA_MAINTENANCE);
    bench_signal_at(bench->memory, CAUSE_INSERTION, 0);
    assert_heard(bench, 0x09, 0x1D, 0x28);
    bench_free(bench);
}

TEST(only_one_event_is_outstanding_even_with_a_critical_one_waiting)
{
    struct event_bench *bench = bench_running();

    signal_low_then_high(bench);
    rig_run_for(bench->rig, 5 * MS);
    assert_int_equal(bench->sent->count, 6);
    for (size_t i = 0; i < 6; i++)
        assert_int_equal(bench->sent->seen[i].fields.event, 0x1D);

    bench->managers[CID_PFM].dead = false;
    rig_run(bench->rig);
    assert_int_equal(bench->sent->count, 8);
    assert_int_equal(bench->sent->seen[7].fields.event, 0x23);
    assert_int_equal(bench->sent->seen[7].at_ps, bench->rig->log.lives[0]->ended_ps);
    bench_free(bench);
}

TEST(by_convention_a_higher_event_displaces_the_outstanding_one_but_an_equal_one_does_not)
{
    struct event_bench *bench = bench_running();

    bench->rig->conventions.events_displace = true;
    signal_low_then_high(bench);
    bench->managers[CID_PFM].dead = false;
    rig_run_for(bench->rig, NS);
    bench_signal_at(bench->memory, CAUSE_BIST_FAILURE, 0);
    assert_heard(bench, 0x1D, 0x23, 0x2A, 0x1D);
    bench_free(bench);
}

/* Slots */

TEST(a_component_holds_an_event_for_each_level_and_each_interface_at_once)
{
    struct event_bench *bench = bench_running();

    bench_signal_at(bench->memory, CAUSE_NEW_PEER, 0);
    bench_signal_at(bench->memory, CAUSE_LINK_FAILURE, 1);
    signal_one_of_each_level(bench);
    assert_heard(bench, 0x23, 0x03, 0x02, 0x22, 0x09, 0x16);
    bench_free(bench);
}

TEST(an_event_without_a_slot_only_sets_its_status_bit)
{
    struct event_bench *bench = bench_running();

    bench_signal(bench->memory, CAUSE_BIST_FAILURE);
    bench_signal(bench->memory, CAUSE_THERMAL_SHUTDOWN);
    assert_heard(bench, 0x2A);
    assert_int_equal(rig_peek(bench->memory, bench->structure, EVENT_C_EVENT_STATUS), 0x11);
    assert_int_equal(bench->rig->log.lives[1]->fate, FATE_NO_SLOT);
    bench_free(bench);
}

TEST(a_stream_of_one_error_on_an_interface_leaves_room_for_another)
{
    struct event_bench *bench = bench_running();

    for (int i = 0; i < 3; i++)
        bench_signal_at(bench->memory, CAUSE_RELAY_FAILURE, 0);
    bench_signal_at(bench->memory, CAUSE_LINK_FAILURE, 0);
    assert_heard(bench, 0x03, 0x03);
    assert_int_equal(bench->managers[CID_PFM].heard[1].es, 5);
    bench_free(bench);
}

static bool holds_level_and_interface(const struct genz_event_log *log,
                                      const struct genz_event *event)
{
    bool level = false;
    bool interface = event->interface == GENZ_NO_INTERFACE;

    for (size_t i = 0; i < log->life_count; i++) {
        if (log->lives[i]->fate == FATE_OPEN) {
            level |= log->lives[i]->event.level == event->level;
            interface |= log->lives[i]->event.interface == event->interface;
        }
    }
    return level && interface;
}

TEST(an_event_is_lost_only_while_one_of_its_level_and_one_of_its_interface_are_held)
{
    uint64_t lost = 0;

    for (uint64_t seed = 1; seed <= 30; seed++) {
        struct event_bench *bench = bench_running();
        const struct genz_event_log *log = &bench->rig->log;

        for (uint64_t step = 0; step < GENZ_KEPT_UNHELD; step++) {
            uint64_t draw = flitsim_mix(seed << 32 | step);

            bench_signal_at(bench->memory, draw % CAUSE_COUNT, (draw >> 16) % 4);
            if (log->lives[step]->fate == FATE_NO_SLOT)
                assert_true(holds_level_and_interface(log, &log->lives[step]->event));
            rig_run_for(bench->rig, (draw >> 32) % (200 * NS));
        }
        rig_run(bench->rig);
        assert_int_equal(log->all.fates[FATE_OPEN], 0);
        assert_int_equal(log->all.fates[FATE_HALTED], bench->managers[CID_PFM].count);
        lost += log->all.fates[FATE_NO_SLOT];
        bench_free(bench);
    }
    assert_true(lost > 30);
}

/* The log */

TEST(a_life_tells_when_by_what_path_and_to_whom_an_event_went_and_how_it_ended)
{
    struct event_bench *bench = bench_running();
    struct genz_occurrence what = { CAUSE_EXCESSIVE_RNR, 1, 0x2003, 0, 0x360 };

    bench->managers[CID_PFM].dead = true;
    rig_run_for(bench->rig, 7 * US);
    flitsim_genz_signal(bench->memory->component, &what);

    const struct genz_life *life = bench->rig->log.lives[0];
    assert_int_equal(life->fate, FATE_OPEN);
    assert_int_equal(life->ended_ps, NEVER);
    rig_run(bench->rig);

    assert_string_equal(flitsim_genz_fate_names[life->fate], "halted");
    assert_int_equal(life->event.level, LEVEL_SERIOUS);
    assert_int_equal(life->event.culprit, 0x2003);
    assert_int_equal(life->raised_ps, 7 * US);
    assert_in_range(life->ended_ps, 33 * MS + 7 * US + 1, 33 * MS + 9 * US);
    assert_int_equal(life->transmission_count, 34);
    assert_int_equal(bench->rig->log.causes[CAUSE_EXCESSIVE_RNR].transmissions, 34);
    for (size_t i = 0; i < 34; i++) {
        assert_int_equal(life->transmissions[i].at_ps, bench->sent->seen[i].at_ps);
        assert_int_equal(life->transmissions[i].interface, bench->sent->seen[i].interface);
        assert_int_equal(life->transmissions[i].manager, i < 33 ? CID_PFM : CID_SFM);
        assert_int_equal(life->transmissions[i].role, i < 33 ? ROLE_FABRIC : ROLE_SECONDARY);
        assert_int_equal(life->transmissions[i].event_id, 1);
    }
    bench_free(bench);
}

/* Each round has one event that is sent, one without a slot and one that is not reported. */
static void flood(struct event_bench *bench, size_t rounds)
{
    for (size_t i = 0; i < rounds; i++) {
        bench_signal(bench->relay, CAUSE_BIST_FAILURE);
        bench_signal(bench->memory, CAUSE_BIST_FAILURE);
        bench_signal(bench->memory, CAUSE_BIST_FAILURE);
        rig_run(bench->rig);
    }
}

TEST(neither_the_boot_nor_unsent_events_crowd_the_log_and_it_stops_growing)
{
    struct event_bench *bench = bench_running();
    struct sim *sim = &bench->rig->sim;
    const struct genz_event_log *log = &bench->rig->log;
    size_t sent_in_run = 0;

    flood(bench, 300);
    sim->zero_ps = flitsim_now(sim);
    flood(bench, 300);

    struct arena before = sim->arena;
    flood(bench, 1000);
    assert_memory_equal(&sim->arena, &before, sizeof(before));

    for (size_t i = 0; i < log->life_count; i++)
        sent_in_run += log->lives[i]->raised_ps >= sim->zero_ps && log->lives[i]->sent > 0;
    assert_int_equal(sent_in_run, 256);
    assert_int_equal(log->all.raised, 4800);
    assert_int_equal(log->all.fates[FATE_HALTED], 1600);
    assert_int_equal(log->all.fates[FATE_NO_SLOT], 1600);
    assert_int_equal(bench->relay->component->events.counts.fates[FATE_UNREPORTED], 1600);
    bench_free(bench);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(critical_goes_before_serious_before_recoverable_before_resource),
        cmocka_unit_test(a_convention_can_give_a_code_another_level),
        cmocka_unit_test(within_a_level_the_oldest_goes_first),
        cmocka_unit_test(only_one_event_is_outstanding_even_with_a_critical_one_waiting),
        cmocka_unit_test(
            by_convention_a_higher_event_displaces_the_outstanding_one_but_an_equal_one_does_not),
        cmocka_unit_test(a_component_holds_an_event_for_each_level_and_each_interface_at_once),
        cmocka_unit_test(an_event_without_a_slot_only_sets_its_status_bit),
        cmocka_unit_test(a_stream_of_one_error_on_an_interface_leaves_room_for_another),
        cmocka_unit_test(
            an_event_is_lost_only_while_one_of_its_level_and_one_of_its_interface_are_held),
        cmocka_unit_test(a_life_tells_when_by_what_path_and_to_whom_an_event_went_and_how_it_ended),
        cmocka_unit_test(neither_the_boot_nor_unsent_events_crowd_the_log_and_it_stops_growing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
