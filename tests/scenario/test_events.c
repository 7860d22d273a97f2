/* How the entries of `events` are read. */
#include "genz/faults/faults.h"
#include "scenario/genz_texts.h"
#include "scenario/loading.h"

#define FOUR_WORDS "00010203 04050607 08090a0b 0c0d0E0F"

#define ON_STAR(keys) (LOAD(STAR EVENT(keys))->events)

TEST(an_event_happens_once_at_time_zero_unless_it_says_otherwise)
{
    const struct event_spec *event = ON_STAR("do: cut, link: b");

    assert_int_equal(event->verb, DO_CUT);
    assert_int_equal(event->link, 1);
    assert_false(event->at_boot);
    assert_int_equal(event->at_ps, 0);
    assert_int_equal(event->repeat, 1);

    event = ON_STAR("do: Restore, link: a, at: 10us, repeat: 3, every: 2ns");
    assert_int_equal(event->verb, DO_RESTORE);
    assert_int_equal(event->at_ps, 10000000);
    assert_int_equal(event->repeat, 3);
    assert_int_equal(event->every_ps, 2000);

    assert_true(ON_STAR("do: kill, part: cpu, at: BOOT")->at_boot);
}

TEST(raise_takes_a_cause_or_a_vendors_code)
{
    const struct genz_event_spec *event = &ON_STAR("do: raise, part: mem, event: power-off")->genz;

    assert_int_equal(event->occurrence.cause, CAUSE_POWER_OFF);
    assert_int_equal(event->occurrence.interface, GENZ_NO_INTERFACE);
    assert_int_equal(event->culprit, NO_INDEX);

    event =
        &ON_STAR("do: raise, part: sw, event: 0xF3, interface: 1, es: 0xBEEF, culprit: cpu")->genz;
    assert_int_equal(event->occurrence.cause, CAUSE_VENDOR_ERROR);
    assert_int_equal(event->occurrence.code, 0xF3);
    assert_int_equal(event->occurrence.interface, 1);
    assert_int_equal(event->occurrence.es, 0xBEEF);
    assert_int_equal(event->culprit, 0);

    assert_int_equal(ON_STAR("do: raise, part: sw, event: 0xF4")->genz.occurrence.cause,
                     CAUSE_VENDOR_EVENT);
    assert_int_equal(ON_STAR("do: raise, part: sw, event: new-peer")->genz.occurrence.interface, 0);
    assert_int_equal(ON_STAR("do: raise, part: sw, event: access-violation")->genz.occurrence.code,
                     0x07);
}

TEST(reads_the_faults_of_memories_and_of_packets)
{
    const struct genz_event_spec *event =
        &ON_STAR("do: answer, part: mem, reason: sod-transient-error, count: 5")->genz;

    assert_int_equal(event->reason, 0x1A);
    assert_int_equal(event->count, 5);
    assert_int_equal(ON_STAR("do: answer, part: mem, reason: 0x3F")->genz.reason, 63);

    event = &ON_STAR("do: spoil, part: mem, address: 4KiB, reason: fatal")->genz;
    assert_int_equal(event->address, 4096);
    assert_int_equal(event->reason, 0x11);
    assert_int_equal(ON_STAR("do: spoil, part: mem")->genz.reason, 0x0D);

    assert_int_equal(ON_STAR("do: lose, part: sw, packets: halt")->genz.packets, SORT_HALT);

    event = &ON_STAR("do: send, part: sw, port: 1, packet: " FOUR_WORDS)->genz;
    assert_int_equal(event->port, 1);
    assert_int_equal(event->packet_bytes, 16);
    for (size_t i = 0; i < 16; i++)
        assert_int_equal(event->packet[i], i);
}

TEST(groups_of_parts_and_of_links_repeat_an_event)
{
    const struct scenario *scenario =
        LOAD(STAR_WITH("", "", MEMORY("m", "count: 3"),
                       "m: {ends: [m, sw]}") "events:\n"
                                             "  c: {do: cut, link: m}\n"
                                             "  l: {do: lose, part: m, count: 7}\n"
                                             "  l1: {count: 9}\n");

    assert_int_equal(scenario->event_count, 6);
    assert_string_equal(scenario->events[2].entry.name, "c2");
    assert_int_equal(scenario->events[2].link, 4);
    assert_int_equal(scenario->events[4].part, 4);
    assert_int_equal(scenario->events[4].genz.count, 9);
    assert_int_equal(scenario->events[5].genz.count, 7);
}

TEST(refuses_wrong_events)
{
    static const struct mistake mistakes[] = {
        { STAR "events: {^e: {at: 1us}}", "'e' lacks 'do'" },
        { STAR "events: {^e: {do: cut}}", "'e' lacks 'link'" },
        { STAR EVENT("do: ^kil, part: cpu"), "did you mean 'kill'?" },
        { STAR EVENT("do: cut, link: a, at: ^10"), "has no unit" },
        { STAR EVENT("do: cut, link: a, ^every: 1us"), "means nothing without 'repeat'" },
        { STAR EVENT("do: cut, link: a, at: 1ps, repeat: ^36001, every: 1s"), "the longest run" },
        { STAR EVENT("do: cut, link: ^sw"), "no link is named 'sw'; use a or b" },
        { STAR EVENT("do: cut, link: a, ^part: sw"), "'part' is a key of" },
        { STAR EVENT("do: retrain, link: ^a"), "name a CXL link" },
        { SYSTEM "events: {^e: {do: degrade, link: slot}}", "lacks 'lanes'" },
        { SYSTEM EVENT("do: degrade, link: slot, lanes: ^3"), "1, 2, 4, 8" },
        { SYSTEM EVENT("do: corrupt, link: slot, what: ^unexpected-id"), "expects every" },
        { SYSTEM EVENT("do: remove, part: ^mem"), "name a Gen-Z component" },
        { STAR EVENT("do: kill, part: ^mem"), "'mem' manages nothing" },
        { STAR EVENT("do: raise, part: mem, event: ^0xEF"), "use 0xF0 to 0xFF" },
        { STAR EVENT("do: raise, part: mem, event: ^0x100"), "use 0xF0 to 0xFF" },
        { STAR EVENT("do: raise, part: sw, event: new-peer, interface: ^2"), "use at most 1" },
        { STAR EVENT("do: answer, part: ^sw, reason: 1"), "name a genz-memory" },
        { STAR EVENT("do: answer, part: mem, reason: ^64"), "use at most 0x3F" },
        { STAR EVENT("do: spoil, part: mem, address: ^64GiB"), "is outside 'mem'" },
        { STAR EVENT("do: spoil, part: mem, address: ^32"), "a multiple of 64" },
        { STAR EVENT("do: send, part: cpu, packet: ^0g"), "is not in hex" },
        { STAR EVENT("do: send, part: cpu, packet: ^00010203"), "cannot have 4 bytes" },
        { STAR EVENT("do: send, part: cpu, packet: ^" FOUR_WORDS "10"), "cannot have 17 bytes" },
        { PAIR("", "", "opclass: p2p-core")
              EVENT("do: send, part: cpu, port: ^0, packet: " FOUR_WORDS),
          "is on no explicit link" },
    };

    check_mistakes(mistakes, COUNT_OF(mistakes));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_event_happens_once_at_time_zero_unless_it_says_otherwise),
        cmocka_unit_test(raise_takes_a_cause_or_a_vendors_code),
        cmocka_unit_test(reads_the_faults_of_memories_and_of_packets),
        cmocka_unit_test(groups_of_parts_and_of_links_repeat_an_event),
        cmocka_unit_test(refuses_wrong_events),
    };

    return cmocka_run_group_tests(tests, NULL, unload);
}
