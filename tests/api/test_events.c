/* Events that a program asks for, or adds. */
#include <stdio.h>

#include "api/client.h"

#define RACK                                                                                \
    "components: {cpu: {kind: host}, sw: {kind: switch}, mem: {kind: type3, count: 2},\n"   \
    "  nic: {kind: type1}, req: {kind: genz-requester}, zsw: {kind: genz-switch},\n"        \
    "  zmem: {kind: genz-memory}}\n"                                                        \
    "links: {up: {ends: [cpu, sw]}, down: {ends: [sw, mem]}, to-nic: {ends: [cpu, nic]},\n" \
    "  za: {ends: [req, zsw]}, zb: {ends: [zsw, zmem]}}\n"                                  \
    "workloads:\n"                                                                          \
    "  cxl: &load {agent: cpu, target: mem0, read_share: 50%, footprint: 4KiB,\n"           \
    "    offered: 1GB/s, requests: 100}\n"                                                  \
    "  ats: {<<: *load, agent: nic, target: cpu, ats: true, footprint: 16KiB}\n"            \
    "  genz: {<<: *load, agent: req, target: zmem}\n"

enum way {
    SCHEDULED,
    ON_DEMAND,
    ADDED_AHEAD,
    ADDED_THEN,
    LEFT_OUT
};

/* The time is one at which nothing else happens. */
static uint64_t digest_with(const char *keys, enum way way)
{
    static const char *const times[] = { [SCHEDULED] = "at: 2000001ps,",
                                         [ON_DEMAND] = "at: demand,",
                                         [ADDED_AHEAD] = "at: 2000001ps,",
                                         [ADDED_THEN] = "",
                                         [LEFT_OUT] = "" };
    flitsim_setup *setup = setup_of(RACK);
    char yaml[128];

    snprintf(yaml, sizeof(yaml), "{%s %s}", times[way], keys);
    if (way == SCHEDULED || way == ON_DEMAND)
        OK(flitsim_setup_set(setup, "events.e", yaml, &error));

    flitsim_sim *sim = boot(setup);

    if (way == ADDED_AHEAD)
        OK(flitsim_sim_add_event(sim, "e", yaml, &error));
    OK(flitsim_sim_run(sim, 2000001, &error));
    if (way == ON_DEMAND)
        OK(flitsim_sim_fire_event(sim, "e", &error));
    if (way == ADDED_THEN)
        OK(flitsim_sim_add_event(sim, "e", yaml, &error));
    (void)finish(sim);

    uint64_t result = digest(sim);

    flitsim_sim_free(sim);
    return result;
}

TEST(an_event_does_the_same_however_it_comes)
{
    static const char *const events[] = {
        "do: cut, link: up",
        "do: cut, link: zb",
        "do: retrain, link: down",
        "do: degrade, link: up, lanes: 4",
        "do: corrupt, link: up, what: crc",
        "do: reset, part: mem0, kind: hot",
        "do: reset, part: mem1, kind: hot",
        "do: poison, part: mem0, address: 0x40",
        "do: error, part: mem, severity: fatal",
        "do: viral, part: mem0",
        "do: remap, workload: ats",
        "do: remove, part: zmem",
    };
    uint64_t without = digest_with("", LEFT_OUT);

    for (size_t i = 0; i < COUNT_OF(events); i++) {
        uint64_t scheduled = digest_with(events[i], SCHEDULED);

        if (scheduled == without)
            fail_msg("{%s} does nothing", events[i]);
        for (enum way way = ON_DEMAND; way < LEFT_OUT; way++)
            if (digest_with(events[i], way) != scheduled)
                fail_msg("{%s} differs in way %d", events[i], way);
    }
}

TEST(a_reset_holds_requests_back_and_clears_memory)
{
    flitsim_sim *sim = expander("events.off", "{at: demand, do: reset, part: mem, kind: cold}");
    flitsim_memory *memory = memory_of(sim, "app");
    char data[] = "volatile";

    for (uint64_t round = 1; round <= 2; round++) {
        OK(flitsim_memory_submit_write(memory, 0, "volatile", 8, 0, &error));
        OK(flitsim_sim_fire_event(sim, "off", &error));
        for (unsigned us = 0; us < 50 && flitsim_memory_can_accept(memory); us++)
            OK(flitsim_sim_advance(sim, US, &error));
        FAILS(flitsim_memory_submit_read(memory, 0, 1, 0, &error), FLITSIM_ERR_BUSY, "no request");
        OK(flitsim_memory_read(memory, 0, data, 8, &error));
        assert_memory_equal(data, "\0\0\0\0\0\0\0\0", 8);
        assert_int_equal(count(sim, "events.off.done"), round);
    }
    assert_true(finish(sim));
    flitsim_sim_free(sim);
}

TEST(memory_that_is_bound_on_demand_can_be_waited_for)
{
    flitsim_sim *sim =
        boot(setup_of("components: {cpu: {kind: host}, sw: {kind: switch}, mem: {kind: type3}}\n"
                      "links: {up: {ends: [cpu, sw]}, down: {ends: [sw, mem]}}\n"
                      "workloads: {app: {agent: cpu, target: mem, pattern: external}}\n"
                      "events: {plug: {at: demand, do: bind, part: mem, to: cpu}}\n"));
    flitsim_memory *memory = memory_of(sim, "app");

    FAILS(flitsim_memory_write(memory, 0, "x", 1, &error), FLITSIM_ERR_ACCESS, "nothing moves");
    OK(flitsim_sim_fire_event(sim, "plug", &error));
    OK(flitsim_memory_write(memory, 0, "x", 1, &error));
    assert_true(finish(sim));
    flitsim_sim_free(sim);
}

TEST(a_wrong_event_is_refused_and_the_run_goes_on)
{
    static const char *const wrong[][3] = {
        { "e", "{do: cutt}", "did you mean 'cut'?" },
        { "e", "{do: cut, link: slit}", "did you mean 'slot'?" },
        { "e", "{do: cut", "" },
        { "e", "", "'do'" },
        { "e", "{do: cut, link: slot, at: 1ns}", "the run is at 1us already" },
        { "e", "{do: cut, link: slot, at: boot}", "the run is at 1us already" },
        { "e", "{do: cut, link: slot, at: demand, repeat: 2}", "remove 'repeat'" },
        { "e", "{do: power-loss, part: cpu}", "with 'at: demand'" },
        { "a b", "{do: cut, link: slot}", "name" },
        { "", "{do: cut, link: slot}", "name" },
        { "again", "{do: cut, link: slot}", "named 'again' already" },
    };
    flitsim_sim *sim = expander("events.again", "{at: demand, do: retrain, link: slot}");

    OK(flitsim_sim_run(sim, US, &error));
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        FAILS(flitsim_sim_add_event(sim, wrong[i][0], wrong[i][1], &error), FLITSIM_ERR_SCENARIO,
              wrong[i][2]);
    MISUSED(flitsim_sim_fire_event(sim, "agian", &error), "did you mean 'again'?");
    MISUSED(flitsim_sim_fire_event(sim, "e", &error), "no event is named 'e'");
    for (unsigned i = 0; i < 1024; i++) {
        char name[16];

        snprintf(name, sizeof(name), "e%u", i);
        OK(flitsim_sim_add_event(sim, name, "{at: demand, do: cut, link: slot}", &error));
    }
    MISUSED(flitsim_sim_add_event(sim, "last", "{do: cut, link: slot}", &error), "only 1024");
    OK(flitsim_memory_write(memory_of(sim, "app"), 0, "x", 1, &error));
    OK(flitsim_sim_fire_event(sim, "e1023", &error));
    FAILS(flitsim_memory_write(memory_of(sim, "app"), 0, "x", 1, &error), FLITSIM_ERR_ACCESS,
          "cannot be reached");
    flitsim_sim_free(sim);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_event_does_the_same_however_it_comes),
        cmocka_unit_test(a_reset_holds_requests_back_and_clears_memory),
        cmocka_unit_test(memory_that_is_bound_on_demand_can_be_waited_for),
        cmocka_unit_test(a_wrong_event_is_refused_and_the_run_goes_on),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
