#include "genz/rig.h"

#define PATIENCE_PS (10 * US)
#define ADMIT 0x00U
#define RNR0 0x0AU
#define RNR1 0x0BU

static unsigned ask(struct genz_screens *screens, enum genz_screen screen, bool has_room)
{
    return flitsim_genz_screen(screens, screen, has_room, 0, PATIENCE_PS);
}

TEST(only_the_current_epoch_is_served_and_the_next_follows_when_it_has_drained)
{
    struct genz_screens screens = { 0 };

    assert_int_equal(ask(&screens, SCREEN_NONE, true), ADMIT);
    assert_int_equal(ask(&screens, SCREEN_NONE, false), RNR1); /* a */
    assert_int_equal(ask(&screens, SCREEN_NONE, true), RNR0);  /* b */
    assert_int_equal(ask(&screens, SCREEN_NONE, true), RNR0);  /* c */
    assert_int_equal(ask(&screens, SCREEN_EPOCH0, true), RNR0);
    assert_int_equal(ask(&screens, SCREEN_EPOCH1, false), RNR1);
    assert_int_equal(ask(&screens, SCREEN_EPOCH1, true), ADMIT); /* a */

    assert_int_equal(ask(&screens, SCREEN_EPOCH0, true), ADMIT); /* b */
    assert_int_equal(ask(&screens, SCREEN_NONE, true), RNR1);    /* d */
    assert_int_equal(ask(&screens, SCREEN_EPOCH1, true), RNR1);
    assert_int_equal(ask(&screens, SCREEN_EPOCH0, true), ADMIT); /* c */
    assert_int_equal(ask(&screens, SCREEN_EPOCH1, true), ADMIT); /* d */
    assert_int_equal(ask(&screens, SCREEN_NONE, true), ADMIT);
    assert_int_equal(screens.epochs, 3);
}

TEST(a_requester_that_never_returns_blocks_the_rest_only_until_the_time_out)
{
    struct genz_screens screens = { 0 };

    assert_int_equal(ask(&screens, SCREEN_NONE, false), RNR1);
    assert_int_equal(ask(&screens, SCREEN_NONE, true), RNR0);
    assert_int_equal(flitsim_genz_screen(&screens, SCREEN_EPOCH0, true, PATIENCE_PS, PATIENCE_PS),
                     RNR0);
    assert_int_equal(
        flitsim_genz_screen(&screens, SCREEN_EPOCH0, true, PATIENCE_PS + 1, PATIENCE_PS), ADMIT);
}

TEST(an_epoch_that_nobody_is_in_counts_as_none)
{
    struct genz_screens screens = { 0 };

    assert_int_equal(ask(&screens, SCREEN_EPOCH0, false), RNR1);
    assert_int_equal(ask(&screens, SCREEN_EPOCH1, true), ADMIT);
    assert_int_equal(ask(&screens, SCREEN_EPOCH1, true), ADMIT);
}

#define REQUESTERS 64U
#define LOADS_EACH 100U

/* A requester that makes its next load as soon as the last is over. */
struct client {
    struct access access;
    struct rig_part *part;
    unsigned left;
};

static void load_again(struct access *access)
{
    struct client *client = CONTAINER_OF(access, struct client, access);

    assert_int_equal(access->result, ACCESS_DONE);
    if (--client->left > 0)
        flitsim_submit(&client->part->requester->core64.memory, access);
}

struct overload {
    struct genz_fairness fairness;
    uint64_t longest_wait_ps;
};

static struct overload overload(bool screens)
{
    struct genz_rig *rig = rig_new();
    struct rig_part *hub = rig_add(rig, "hub", GENZ_CLASS_SWITCH);
    struct rig_part *mem = rig_add(rig, "mem", GENZ_CLASS_MEMORY);
    struct client *clients = ARENA_ARRAY(&rig->sim.arena, struct client, REQUESTERS);
    struct overload result = { 0 };

    assert_non_null(clients);
    mem->config.screens = screens;
    mem->memory_config.queue_depth = 2;
    mem->memory_config.media.read_latency_ps = 460 * NS;
    rig_connect(hub, mem);
    for (size_t i = 0; i < REQUESTERS; i++) {
        clients[i] = (struct client){ .access.complete = load_again,
                                      .part = rig_add(rig, "cpu", GENZ_CLASS_PROCESSOR),
                                      .left = LOADS_EACH };
        rig_connect(clients[i].part, hub)->config.flight_time_ps = (5 + i) * NS;
        rig_use(clients[i].part, mem);
    }
    rig_build(rig);
    rig_configure(rig);
    for (size_t i = 0; i < REQUESTERS; i++)
        flitsim_submit(&clients[i].part->requester->core64.memory, &clients[i].access);
    rig_run(rig);
    for (size_t i = 0; i < REQUESTERS; i++) {
        assert_int_equal(clients[i].left, 0);
        result.longest_wait_ps =
            max_u64(result.longest_wait_ps, clients[i].part->requester->stats.longest_wait_ps);
    }
    result.fairness = mem->memory->screens.fairness;
    assert_int_equal(rig->sim.violation_count, 0);
    rig_free(rig);
    return result;
}

/* Two epochs hold 128 requests at most. Each takes one of two places for 500 ns, and then the
 * place may stay empty for one retry, which takes under 500 ns. */
TEST(screens_bound_the_wait_of_64_requesters_that_overload_one_responder)
{
    struct overload with = overload(true);
    struct overload without = overload(false);

    assert_int_equal(with.fairness.admitted, REQUESTERS * LOADS_EACH);
    assert_in_range(with.fairness.most_passed, REQUESTERS / 2, 2 * REQUESTERS);
    assert_int_equal(with.fairness.starved, 0);
    assert_true(with.longest_wait_ps < 64 * US);

    assert_true(without.fairness.starved > 100);
    assert_true(without.longest_wait_ps > 2 * (64 * US));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_current_epoch_is_served_and_the_next_follows_when_it_has_drained),
        cmocka_unit_test(a_requester_that_never_returns_blocks_the_rest_only_until_the_time_out),
        cmocka_unit_test(an_epoch_that_nobody_is_in_counts_as_none),
        cmocka_unit_test(screens_bound_the_wait_of_64_requesters_that_overload_one_responder),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
