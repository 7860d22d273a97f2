/* Gen-Z scenarios, built and run: what they say reaches the parts. */
#include "scenario/genz_texts.h"
#include "scenario/loading.h"
#include "scenario/system.h"

#define MOST_WORKLOADS 4
#define MIXED "read_share: 50%, requests: 400, footprint: 16KiB, "

static struct system *running;

static int stop(void **state)
{
    flitsim_system_free(running);
    running = NULL;
    return unload(state);
}

static struct system *boot(const char *text)
{
    static struct feed_reader *const readers[MOST_WORKLOADS];
    const struct system_options options = { .readers = readers };

    stop(NULL);
    assert_int_equal(flitsim_system_new(LOAD(text), &options, &running, NULL), FLITSIM_OK);
    return running;
}

/* Fails the test unless the run ends without a violation. */
static struct system *run(const char *text)
{
    struct system *system = boot(text);

    assert_int_equal(flitsim_system_run(system, NEVER, UINT64_MAX, NULL), FLITSIM_OK);
    assert_int_not_equal(system->end_ps, NEVER);
    if (system->sim.violation_count != 0)
        fail_msg("%s", system->sim.violations[0].message);
    return system;
}

static uint64_t served(const struct system *system, size_t memory)
{
    const struct genz_memory_stats *stats = &system->components[memory].genz_memory->stats;

    return stats->reads + stats->writes;
}

static uint64_t reasons_sent(const struct system *system, size_t component, unsigned reason)
{
    return system->components[component].genz->stats.reasons_sent[reason];
}

static uint64_t raised(const struct system *system, enum genz_cause cause)
{
    return system->genz_log.causes[cause].raised;
}

TEST(discovery_is_over_by_time_zero_and_is_not_counted)
{
    const struct system *system = boot(SUBNETS("cid: 0x10", "cid: 0x20", "", ""));

    assert_true(system->sim.zero_ps > 0);
    assert_int_equal(flitsim_genz_own_gcid(system->components[0].genz), 0x0010);
    assert_int_equal(flitsim_genz_own_gcid(system->components[1].genz), 0x1020);
    assert_int_equal(system->genz_links[0]->ports[0].stats.packets, 0);
    assert_int_equal(system->components[1].genz->stats.control_writes, 0);
    assert_int_equal(system->components[2].genz_switch->relayed, 0);
}

TEST(traffic_crosses_every_sort_of_fabric)
{
    static const char *const texts[] = {
        STAR TRAFFIC(MIXED),
        SUBNETS("", "", "", "") TRAFFIC(MIXED),
        PAIR("", "", "") TRAFFIC(MIXED),
        PAIR("", "", "opclass: p2p-core") TRAFFIC(MIXED),
        PAIR("", "", "opclass: p2p-coherency") TRAFFIC(MIXED),
    };

    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_int_equal(served(run(texts[i]), 1), 400);
}

TEST(a_cache_stands_before_the_fabric)
{
    const struct system *system =
        run(STAR TRAFFIC("cached: true, pattern: sequential, footprint: 4KiB, requests: 640"));

    assert_int_equal(served(system, 1), 64);
}

TEST(a_direct_link_wins_over_the_fabric)
{
    const struct system *system =
        run(STAR_WITH("", "", "", "c: {ends: [mem, cpu], opclass: p2p-core}") TRAFFIC(MIXED));

    assert_int_equal(system->genz_links[2]->ports[1].stats.packets, 400);
    assert_int_equal(system->components[2].genz_switch->relayed, 0);
}

TEST(a_spread_covers_an_interleave_set_and_the_requesters_own_memory)
{
    const struct system *system =
        run(STAR_WITH("", "", MEMORY("m", "count: 2"), "c: {ends: [m, sw]}")
                REGIONS("set: {devices: m}")
                    WORKLOADS("w: {agent: cpu, target: {set: 50%, mem: 25%, cpu: rest},"
                              "    pattern: sequential, requests: 256}"));

    assert_int_equal(served(system, 1), 64);
    assert_int_equal(served(system, 3), 64);
    assert_int_equal(served(system, 4), 64);
    assert_int_equal(system->components[0].genz_requester->local->reads, 64);
}

/* Each would read the other's writes if their addresses met. */
TEST(requesters_share_a_memory_but_no_addresses)
{
    const struct system *system =
        run(STAR_WITH("", "", REQUESTER("r", "count: 3"), "c: {ends: [r, sw]}")
                WORKLOADS("w: {agent: r, target: mem, " MIXED "}"));

    assert_int_equal(served(system, 1), 1200);
}

TEST(cxl_and_genz_run_side_by_side)
{
    const struct system *system =
        run(STAR_WITH("", "", "h: {kind: host}, t: {kind: type3}", "c: {ends: [h, t]}")
                WORKLOADS("w: {agent: cpu, target: mem, " MIXED "},"
                          "x: {agent: h, target: t, requests: 300}"));

    assert_int_equal(served(system, 1), 400);
    assert_int_equal(system->components[4].type3->stats.reads, 300);
}

TEST(a_vendor_class_is_served_only_by_a_memory_that_has_it)
{
    const struct system *system =
        run(STAR_WITH("vendor_classes: [" UUID_B ", " UUID_A "]", "vendor_classes: " UUID_A, "", "")
                TRAFFIC(MIXED "vendor_class: " UUID_A));

    assert_int_equal(system->components[1].genz_memory->stats.vendor_requests, 400);

    system = run(PAIR("p2p_vendor_class: " UUID_A, "p2p_vendor_class: " UUID_A,
                      "opclass: p2p-vendor") TRAFFIC(MIXED));
    assert_int_equal(system->components[1].genz_memory->stats.vendor_requests, 400);

    system = run(STAR_WITH("vendor_classes: " UUID_A, "", "", "")
                     TRAFFIC("requests: 5, vendor_class: " UUID_A));
    assert_int_equal(system->components[0].genz_requester->stats.unsent, 5);

    /* With another holder the class has a label, and so the requests go out. */
    system = run(STAR_WITH("vendor_classes: " UUID_A, "", MEMORY("m", "vendor_classes: " UUID_A),
                           "c: {ends: [m, sw]}") TRAFFIC("requests: 5, vendor_class: " UUID_A));
    assert_int_equal(reasons_sent(system, 1, 0x02), 5);
}

TEST(lines_go_bad_at_boot_and_by_events)
{
    const struct system *system = run(STAR_WITH("", "poisoned: [0, 128]", "", "") TRAFFIC(
        "pattern: sequential, requests: 8") EVENT("do: spoil, part: mem, address: 64"));

    assert_int_equal(reasons_sent(system, 1, 0x0E), 2);
    assert_int_equal(reasons_sent(system, 1, 0x0D), 1);
}

TEST(forced_answers_and_lost_packets_are_sent_again)
{
    const struct system *system =
        run(STAR TRAFFIC(MIXED) EVENT("do: answer, part: mem, reason: 0x16, count: 3"));

    assert_int_equal(reasons_sent(system, 1, 0x16), 3);
    assert_int_equal(system->components[0].genz->requests.stats.retransmissions, 3);

    system = run(STAR TRAFFIC(MIXED) EVENT("do: lose, part: mem, packets: request, count: 2"));
    assert_int_equal(system->components[0].genz->requests.stats.timeouts, 2);
}

TEST(an_event_repeats_on_time_and_the_run_waits_for_it)
{
    struct system *system = boot(STAR EVENT(
        "do: raise, part: mem, event: attention-button, at: 5us, repeat: 3, every: 1ms"));

    assert_int_equal(flitsim_system_run(system, 1005 * US - 1, UINT64_MAX, NULL), FLITSIM_OK);
    assert_int_equal(raised(system, CAUSE_ATTENTION_BUTTON), 1);
    assert_int_equal(flitsim_system_run(system, 1005 * US, UINT64_MAX, NULL), FLITSIM_OK);
    assert_int_equal(raised(system, CAUSE_ATTENTION_BUTTON), 2);
    assert_int_equal(flitsim_system_run(system, NEVER, UINT64_MAX, NULL), FLITSIM_OK);
    assert_int_equal(system->genz_log.causes[CAUSE_ATTENTION_BUTTON].fates[FATE_HALTED], 3);
}

TEST(an_event_names_its_culprit_by_the_gcid_that_it_has_then)
{
    const struct system *system = run(SUBNETS("", "cid: 0x20", "", "") EVENT(
        "do: raise, part: s0, event: malicious-packet, culprit: mem"));
    const struct genz_event_log *log = &system->genz_log;

    assert_int_equal(log->lives[log->life_count - 1]->event.culprit, 0x1020);
}

#define HOT_PLUG(out, in, what) \
    STAR "events: {out: {at: boot, do: " out ", " what "}, in: {at: 1us, do: " in ", " what "}}"

TEST(what_is_missing_at_boot_is_discovered_when_it_comes)
{
    static const char *const texts[] = { HOT_PLUG("remove", "insert", "part: mem"),
                                         HOT_PLUG("cut", "restore", "link: b") };

    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_int_equal(flitsim_genz_own_gcid(boot(texts[i])->components[1].genz), GENZ_NO_GCID);
        assert_int_not_equal(flitsim_genz_own_gcid(run(texts[i])->components[1].genz),
                             GENZ_NO_GCID);
    }
}

#define KILL_AND(events)                              \
    STAR "events: {k: {do: kill, part: cpu}, " events \
         "e: {at: 1us, do: raise, part: mem, event: attention-button}}"

TEST(a_dead_manager_halts_no_event_until_it_is_revived)
{
    assert_int_equal(run(KILL_AND(""))->genz_log.all.fates[FATE_ABANDONED], 1);
    assert_int_equal(run(KILL_AND("r: {at: 300ms, do: revive, part: cpu}, "))
                         ->genz_log.causes[CAUSE_ATTENTION_BUTTON]
                         .transmissions,
                     3);
}

TEST(bytes_that_are_sent_go_on_the_link_of_their_port)
{
    const struct system *system =
        run(STAR EVENT("do: send, part: sw, port: 1, packet: 00010203 04050607 08090a0b 0c0d0e0f"));

    assert_int_equal(system->genz_links[1]->ports[1].stats.crc_errors, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(discovery_is_over_by_time_zero_and_is_not_counted),
        cmocka_unit_test(traffic_crosses_every_sort_of_fabric),
        cmocka_unit_test(a_cache_stands_before_the_fabric),
        cmocka_unit_test(a_direct_link_wins_over_the_fabric),
        cmocka_unit_test(a_spread_covers_an_interleave_set_and_the_requesters_own_memory),
        cmocka_unit_test(requesters_share_a_memory_but_no_addresses),
        cmocka_unit_test(cxl_and_genz_run_side_by_side),
        cmocka_unit_test(a_vendor_class_is_served_only_by_a_memory_that_has_it),
        cmocka_unit_test(lines_go_bad_at_boot_and_by_events),
        cmocka_unit_test(forced_answers_and_lost_packets_are_sent_again),
        cmocka_unit_test(an_event_repeats_on_time_and_the_run_waits_for_it),
        cmocka_unit_test(an_event_names_its_culprit_by_the_gcid_that_it_has_then),
        cmocka_unit_test(what_is_missing_at_boot_is_discovered_when_it_comes),
        cmocka_unit_test(a_dead_manager_halts_no_event_until_it_is_revived),
        cmocka_unit_test(bytes_that_are_sent_go_on_the_link_of_their_port),
    };

    return cmocka_run_group_tests(tests, NULL, stop);
}
