/* Managers in a running fabric: their roles, failures of links, and their own failure. */
#include "genz/manager/site.h"

/* Three switches in a ring. The managers and the requester are on the first. */
struct ring {
    struct site *site;
    struct rig_part *switches[3];
    struct rig_part *cpu;
    struct rig_part *memory; /* on the second */
};

#define ROLE(name) (1U << ROLE_##name)

static struct ring ring_new(unsigned roles)
{
    struct ring ring = { .site = site_new() };

    for (size_t i = 0; i < 3; i++)
        ring.switches[i] = site_switch(ring.site, i == 0 ? NULL : ring.switches[i - 1]);
    rig_connect(ring.switches[2], ring.switches[0]);
    ring.cpu = site_requester(ring.site, ring.switches[0]);
    ring.memory = site_memory(ring.site, ring.switches[1]);
    rig_use(ring.cpu, ring.memory);
    for (enum genz_manager_role role = 0; role < ROLE_COUNT; role++)
        if ((roles >> role & 1) != 0)
            site_manager(ring.site, role, ring.switches[0]);
    return ring;
}

static struct ring booted_ring(unsigned roles)
{
    struct ring ring = ring_new(roles);

    site_boot(ring.site);
    return ring;
}

static const struct genz_survey *survey_of(const struct ring *ring, enum genz_manager_role role)
{
    return ring->site->managers[role].survey;
}

static void set_dead(const struct ring *ring, enum genz_manager_role role, bool dead)
{
    flitsim_genz_manager_set_dead(ring->site->managers[role].manager, dead);
    rig_run(ring->site->rig);
}

static void cut(const struct rig_part *a, const struct rig_part *b, bool is_cut)
{
    site_cut(site_link(a, b), is_cut);
    rig_run(a->rig);
}

/* Who handles that event of the memory; ROLE_COUNT if nobody does. */
static enum genz_manager_role handler_of(const struct ring *ring, enum genz_cause cause)
{
    uint64_t before[ROLE_COUNT] = { 0 };
    enum genz_manager_role role = 0;

    for (enum genz_manager_role each = 0; each < ROLE_COUNT; each++)
        if (survey_of(ring, each) != NULL)
            before[each] = survey_of(ring, each)->stats.events_handled;
    site_signal(ring->memory, cause);
    rig_run(ring->site->rig);
    while (role < ROLE_COUNT && (survey_of(ring, role) == NULL ||
                                 survey_of(ring, role)->stats.events_handled == before[role]))
        role++;
    return role;
}

/* Roles */

TEST(error_and_mechanical_managers_get_their_events_and_the_one_in_charge_the_rest)
{
    for (enum genz_manager_role chief = ROLE_PRIMARY; chief <= ROLE_FABRIC; chief++) {
        struct ring ring = booted_ring(1U << chief | ROLE(ERROR) | ROLE(MECHANICAL));

        assert_int_equal(handler_of(&ring, CAUSE_NON_FATAL_ERROR), ROLE_ERROR);
        assert_int_equal(handler_of(&ring, CAUSE_ATTENTION_BUTTON), ROLE_MECHANICAL);
        assert_int_equal(handler_of(&ring, CAUSE_THROTTLING_BEGAN), chief);
        assert_int_equal(ring.site->rig->log.all.transmissions, 3);

        set_dead(&ring, ROLE_ERROR, true);
        set_dead(&ring, ROLE_MECHANICAL, true);
        assert_int_equal(handler_of(&ring, CAUSE_NON_FATAL_ERROR), chief);
        assert_int_equal(handler_of(&ring, CAUSE_ATTENTION_BUTTON), chief);
        site_free(ring.site);
    }
}

TEST(a_primary_manager_discovers_and_then_hands_over_to_the_fabric_manager)
{
    struct ring ring = booted_ring(ROLE(PRIMARY) | ROLE(FABRIC) | ROLE(SECONDARY));

    assert_true(flitsim_now(&ring.site->rig->sim) < MS);
    assert_int_equal(survey_of(&ring, ROLE_PRIMARY)->node_count, 8);
    assert_false(survey_of(&ring, ROLE_PRIMARY)->in_charge);
    assert_true(survey_of(&ring, ROLE_FABRIC)->in_charge);
    assert_int_equal(handler_of(&ring, CAUSE_NON_FATAL_ERROR), ROLE_FABRIC);
    assert_int_equal(handler_of(&ring, CAUSE_ATTENTION_BUTTON), ROLE_FABRIC);
    site_free(ring.site);
}

TEST(a_manager_selects_only_the_events_that_its_administrator_wants)
{
    struct ring ring = ring_new(ROLE(FABRIC));

    site_wishes(ring.site, ring.memory)->unreported =
        UINT64_C(1) << CAUSE_NON_FATAL_ERROR | UINT64_C(1) << CAUSE_ATTENTION_BUTTON;
    site_boot(ring.site);
    assert_int_equal(handler_of(&ring, CAUSE_NON_FATAL_ERROR), ROLE_COUNT);
    assert_int_equal(handler_of(&ring, CAUSE_ATTENTION_BUTTON), ROLE_COUNT);
    assert_int_equal(handler_of(&ring, CAUSE_POWER_FAULT), ROLE_FABRIC);
    assert_int_equal(ring.site->rig->log.all.transmissions, 1);
    site_free(ring.site);
}

/* Links */

TEST(traffic_goes_round_a_link_while_it_is_down)
{
    struct ring ring = booted_ring(ROLE(FABRIC));
    const struct genz_switch *detour = ring.switches[2]->relay;

    for (unsigned round = 0; round < 3; round++) {
        uint64_t before = detour->relayed;

        assert_true(site_carries(ring.cpu, 0));
        assert_int_equal(detour->relayed - before, round == 1 ? 4 : 0);
        cut(ring.switches[0], ring.switches[1], round == 0);
        site_check_routes(ring.site);
    }
    assert_int_equal(survey_of(&ring, ROLE_FABRIC)->stats.reroutes, 2);
    site_free(ring.site);
}

TEST(a_memory_that_is_put_back_gets_its_cid_again)
{
    struct ring ring = booted_ring(ROLE(FABRIC));
    uint32_t gcid = site_gcid(ring.memory);

    for (int present = 0; present < 2; present++) {
        flitsim_genz_set_absent(ring.memory->component, !present);
        rig_run(ring.site->rig);
        assert_int_equal(site_route(ring.cpu, gcid, 0) != 0, present);
        assert_int_equal(site_carries(ring.cpu, 0), present);
    }
    assert_int_equal(site_gcid(ring.memory), gcid);
    site_free(ring.site);
}

/* Takeover */

TEST(the_secondary_takes_over_keeps_every_cid_and_mends_the_routes)
{
    struct ring ring = booted_ring(ROLE(FABRIC) | ROLE(SECONDARY));
    const struct genz_rig *rig = ring.site->rig;
    uint32_t gcids[7];

    for (size_t i = 0; i < COUNT_OF(gcids); i++)
        gcids[i] = site_gcid(rig->parts[i]);
    set_dead(&ring, ROLE_FABRIC, true);
    assert_false(survey_of(&ring, ROLE_SECONDARY)->took_over);
    cut(ring.switches[0], ring.switches[1], true);
    assert_true(survey_of(&ring, ROLE_SECONDARY)->took_over);
    for (size_t i = 0; i < COUNT_OF(gcids); i++) {
        assert_int_equal(site_gcid(rig->parts[i]), gcids[i]);
        assert_int_equal(rig_peek(rig->parts[i], 0, CORE_PFM_CID), gcids[6]);
    }
    site_check_routes(ring.site);
    assert_true(site_carries(ring.cpu, 0));
    site_free(ring.site);
}

TEST(a_manager_that_comes_back_after_a_takeover_writes_nothing)
{
    struct ring ring = booted_ring(ROLE(FABRIC) | ROLE(SECONDARY));
    const struct genz_survey *old = survey_of(&ring, ROLE_FABRIC);
    uint64_t writes = old->stats.control_writes;

    set_dead(&ring, ROLE_FABRIC, true);
    assert_int_equal(handler_of(&ring, CAUSE_BIST_FAILURE), ROLE_SECONDARY);
    set_dead(&ring, ROLE_FABRIC, false);
    assert_int_equal(handler_of(&ring, CAUSE_BIST_FAILURE), ROLE_SECONDARY);
    assert_true(old->deposed);
    assert_int_equal(old->stats.control_writes, writes);
    site_free(ring.site);
}

TEST(a_manager_that_is_slower_than_33_transmissions_is_replaced)
{
    for (uint64_t time_ms = 32; time_ms <= 34; time_ms += 2) {
        struct ring ring = ring_new(ROLE(FABRIC) | ROLE(SECONDARY));

        ring.site->managers[ROLE_FABRIC].config.event_time_ps = time_ms * MS;
        site_boot(ring.site);
        assert_int_equal(handler_of(&ring, CAUSE_BIST_FAILURE),
                         time_ms < 33 ? ROLE_FABRIC : ROLE_SECONDARY);
        assert_int_equal(survey_of(&ring, ROLE_FABRIC)->deposed, time_ms > 33);
        site_free(ring.site);
    }
}

TEST(a_component_that_cannot_name_the_secondary_is_not_taken_for_a_rivals)
{
    struct ring ring = ring_new(ROLE(FABRIC) | ROLE(SECONDARY));

    site_wishes(ring.site, ring.switches[1])->sid = site_wishes(ring.site, ring.memory)->sid = 1;
    ring.memory->config.multi_subnet = false;
    site_boot(ring.site);
    set_dead(&ring, ROLE_FABRIC, true);
    cut(ring.switches[1], ring.memory, true);
    site_cut(site_link(ring.switches[1], ring.memory), false);
    rig_run_for(ring.site->rig, 10 * MS);
    assert_int_equal(flitsim_clock_next_ps(&ring.site->rig->sim.clock), NEVER);
    assert_true(site_node(ring.site, ring.memory)->reachable);
    site_free(ring.site);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            error_and_mechanical_managers_get_their_events_and_the_one_in_charge_the_rest),
        cmocka_unit_test(a_primary_manager_discovers_and_then_hands_over_to_the_fabric_manager),
        cmocka_unit_test(a_manager_selects_only_the_events_that_its_administrator_wants),
        cmocka_unit_test(traffic_goes_round_a_link_while_it_is_down),
        cmocka_unit_test(a_memory_that_is_put_back_gets_its_cid_again),
        cmocka_unit_test(the_secondary_takes_over_keeps_every_cid_and_mends_the_routes),
        cmocka_unit_test(a_manager_that_comes_back_after_a_takeover_writes_nothing),
        cmocka_unit_test(a_manager_that_is_slower_than_33_transmissions_is_replaced),
        cmocka_unit_test(a_component_that_cannot_name_the_secondary_is_not_taken_for_a_rivals),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
