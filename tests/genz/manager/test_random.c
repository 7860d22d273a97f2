/* Random fabrics under random cuts, restores, removals and insertions. */
#include "base/random.h"
#include "genz/manager/site.h"

#define SEEDS 30U
#define MOST_SWITCHES 9U
#define ROUNDS 6U

enum staff {
    STAFF_ALONE,
    STAFF_DEAD_CHIEF, /* with a secondary on its switch */
    STAFF_FULL,       /* all five anywhere, so that a cut can put two in charge */
};

struct trial {
    struct site *site;
    struct random random;
    struct rig_part *switches[MOST_SWITCHES];
    size_t switch_count;
    size_t first_link; /* those before it are never cut */
};

static size_t below(struct trial *trial, size_t bound)
{
    return flitsim_random_below(&trial->random, bound);
}

static struct rig_part *any_switch(struct trial *trial)
{
    return trial->switches[below(trial, trial->switch_count)];
}

/* A tree in which each subnet hangs together, and then links at random. */
static void add_switches(struct trial *trial, size_t subnets)
{
    struct site *site = trial->site;
    size_t count = 2 + below(trial, MOST_SWITCHES - 1);
    uint64_t top_sid = 0;

    while (trial->switch_count < count) {
        struct rig_part *part = site_switch(site, any_switch(trial));

        if (top_sid + 1 < subnets && below(trial, 2) == 0)
            site_wishes(site, part)->sid = ++top_sid;
        trial->switches[trial->switch_count++] = part;
    }
    for (size_t extra = below(trial, 2 * count); extra > 0; extra--) {
        struct rig_part *a = any_switch(trial);
        struct rig_part *b = any_switch(trial);

        if (a != b)
            rig_connect(a, b);
    }
}

static void add_ends(struct trial *trial)
{
    struct rig_part *last = NULL;

    for (size_t count = 2 + below(trial, 6); count > 0; count--) {
        struct rig_part *memory = site_memory(trial->site, any_switch(trial));

        memory->config.cid_count = 1 + below(trial, GENZ_MOST_OWN_CIDS);
        if (below(trial, 2) == 0)
            rig_connect(memory, any_switch(trial));
        if (last != NULL && below(trial, 4) == 0)
            rig_connect(memory, last);
        last = memory;
    }
}

static struct trial begin(uint64_t seed, size_t subnets, enum staff staff)
{
    static const enum genz_manager_role others[] = { ROLE_PRIMARY, ROLE_SECONDARY, ROLE_ERROR,
                                                     ROLE_MECHANICAL };
    struct trial trial = { .site = site_new(), .random = flitsim_random_stream(seed, "", "") };
    struct site *site = trial.site;
    struct rig_part *manager = site_manager(site, ROLE_FABRIC, NULL)->part;

    trial.switches[trial.switch_count++] = site_switch(site, manager);
    if (staff == STAFF_DEAD_CHIEF) {
        site_manager(site, ROLE_SECONDARY, trial.switches[0]);
        trial.first_link = site->rig->link_count;
    }
    add_switches(&trial, subnets);
    add_ends(&trial);
    for (size_t i = 0; staff == STAFF_FULL && i < COUNT_OF(others); i++)
        site_manager(site, others[i], any_switch(&trial));
    if (subnets == 1 && below(&trial, 2) == 0)
        rig_connect(manager, any_switch(&trial));

    uint64_t routes = 1 + below(&trial, 3);
    for (size_t i = 0; i < site->rig->part_count; i++)
        site->rig->parts[i]->config.routes = routes;
    site->rig->conventions.route_choice = below(&trial, 2) == 0 ? ROUTE_FIRST : ROUTE_SPREAD;
    site_boot(site);
    assert_int_equal(site_surveyor(site)->node_count, site->rig->part_count);
    assert_int_equal(site_surveyor(site)->stats.control_failures, 0);
    assert_int_equal(site->rig->log.all.transmissions, 0);
    site_check_routes(site);
    return trial;
}

static void disturb(struct trial *trial)
{
    struct genz_rig *rig = trial->site->rig;
    struct rig_part *part = rig->parts[below(trial, rig->part_count)];
    bool stays = part->requester != NULL || (part == trial->switches[0] && trial->first_link > 0);

    if (below(trial, 2) == 0 && !stays) {
        flitsim_genz_set_absent(part->component, !part->component->absent);
    } else {
        struct rig_link *link =
            rig->links[trial->first_link + below(trial, rig->link_count - trial->first_link)];

        site_cut(link, (link->link->faults & FAULT_CUT) == 0);
    }
}

/* Two that are in charge, and cannot reach each other, may both write a memory that links them. */
static bool is_split(const struct site *site)
{
    const struct site_manager *chief = &site->managers[ROLE_FABRIC];
    const struct site_manager *secondary = &site->managers[ROLE_SECONDARY];

    return secondary->part != NULL && secondary->survey->in_charge && chief->survey->in_charge &&
           !chief->survey->dead;
}

/* Changes come at once, or so close together that the manager is still at work on the last. */
static void shake(struct trial *trial)
{
    static const uint64_t most_gaps_ps[] = { 1, 20 * US, 300 * US, 8 * MS };

    for (size_t round = 0; round < ROUNDS; round++) {
        for (size_t changes = 1 + below(trial, 4); changes > 0; changes--) {
            disturb(trial);
            rig_run_for(trial->site->rig,
                        below(trial, most_gaps_ps[below(trial, COUNT_OF(most_gaps_ps))]));
        }
        rig_run(trial->site->rig);
        if (!is_split(trial->site))
            site_check_routes(trial->site);
    }
}

static void mend_all(struct trial *trial)
{
    struct genz_rig *rig = trial->site->rig;

    for (size_t i = 0; i < rig->part_count; i++)
        flitsim_genz_set_absent(rig->parts[i]->component, false);
    for (size_t i = 0; i < rig->link_count; i++)
        site_cut(rig->links[i], false);
    rig_run(rig);
    site_check_routes(trial->site);
    for (size_t i = 0; i < rig->part_count; i++)
        assert_true(site_node(trial->site, rig->parts[i])->reachable);
}

static void try_seeds(size_t subnets, enum staff staff)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct trial trial = begin(seed, subnets, staff);

        if (staff == STAFF_DEAD_CHIEF) {
            flitsim_genz_manager_set_dead(trial.site->managers[ROLE_FABRIC].manager, true);
            disturb(&trial);
            rig_run(trial.site->rig);
        }
        shake(&trial);
        mend_all(&trial);
        site_free(trial.site);
    }
}

TEST(every_reachable_pair_of_one_subnet_stays_routed_without_loops)
{
    try_seeds(1, STAFF_ALONE);
}

TEST(so_does_every_pair_of_several_subnets)
{
    try_seeds(4, STAFF_ALONE);
}

TEST(and_so_they_do_when_the_secondary_has_to_learn_a_broken_fabric)
{
    try_seeds(1, STAFF_DEAD_CHIEF);
    try_seeds(4, STAFF_DEAD_CHIEF);
}

TEST(and_when_managers_of_every_role_are_cut_off_from_each_other_and_meet_again)
{
    try_seeds(1, STAFF_FULL);
    try_seeds(4, STAFF_FULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_reachable_pair_of_one_subnet_stays_routed_without_loops),
        cmocka_unit_test(so_does_every_pair_of_several_subnets),
        cmocka_unit_test(and_so_they_do_when_the_secondary_has_to_learn_a_broken_fabric),
        cmocka_unit_test(
            and_when_managers_of_every_role_are_cut_off_from_each_other_and_meet_again),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
