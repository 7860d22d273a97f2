/* The channels of one line, and its packed form. */
#include "base/random.h"
#include "support/test.h"
#include "verify/line.h"

struct rig {
    struct line_hooks hooks;
    struct line_system system;
    struct line line;
    unsigned stores;
    unsigned completed;
    unsigned failed;
};

static uint8_t perform(struct line_hooks *hooks, unsigned agent, enum line_access access,
                       uint8_t value)
{
    (void)agent;
    if (access == ACCESS_READ)
        return value;
    CONTAINER_OF(hooks, struct rig, hooks)->stores++;
    return (uint8_t)(value + 37);
}

static void complete(struct line_hooks *hooks, unsigned agent, bool failed)
{
    struct rig *rig = CONTAINER_OF(hooks, struct rig, hooks);

    (void)agent;
    *(failed ? &rig->failed : &rig->completed) += 1;
}

static void set_up(struct rig *rig, unsigned devices, bool type2)
{
    struct line_options options = { .devices = devices,
                                    .cores = 1,
                                    .type2 = type2,
                                    .snoop_filter = true,
                                    .memory_errors = true,
                                    .requests = ALL_REQUESTS };

    *rig = (struct rig){ .hooks = { .perform = perform, .complete = complete } };
    flitsim_line_system_init(&rig->system, &options);
    flitsim_line_init(&rig->line, 200);
}

/* The first delivery of a kind. */
static bool find(const struct rig *rig, enum line_move_kind kind, struct line_move *move)
{
    struct line_moves moves = { 0 };

    flitsim_line_deliveries(&rig->system, &rig->line, &moves);
    for (size_t i = 0; i < moves.count; i++) {
        *move = moves.moves[i];
        if (move->kind == kind)
            return true;
    }
    return false;
}

static bool offers(const struct rig *rig, enum line_move_kind kind)
{
    struct line_move move;

    return find(rig, kind, &move);
}

static const char *deliver(struct rig *rig, enum line_move_kind kind)
{
    struct line_move move = { 0 };

    assert_true(find(rig, kind, &move));
    return flitsim_line_step(&rig->system, &rig->line, move, &rig->hooks);
}

static void begin(struct rig *rig, unsigned agent, unsigned event)
{
    struct line_moves moves = { 0 };

    flitsim_line_operations(&rig->system, &rig->line, agent, 1U << event, &moves);
    assert_true(moves.count > 0);
    assert_null(flitsim_line_step(&rig->system, &rig->line, moves.moves[0], &rig->hooks));
}

static void settle(struct rig *rig)
{
    while (!flitsim_line_is_quiescent(&rig->system, &rig->line)) {
        struct line_moves moves = { 0 };

        flitsim_line_deliveries(&rig->system, &rig->line, &moves);
        assert_true(moves.count > 0);
        assert_null(flitsim_line_step(&rig->system, &rig->line, moves.moves[0], &rig->hooks));
    }
}

TEST(a_snoop_waits_for_a_go_but_not_for_a_pull)
{
    struct rig rig;

    set_up(&rig, 1, false);
    rig.line.agents[0].h2d_request = SNP_INV;
    rig.line.agents[0].h2d_response = WRITE_PULL;
    assert_true(offers(&rig, TAKE_H2D_REQUEST));
    rig.line.agents[0].h2d_response = GO_S;
    assert_false(offers(&rig, TAKE_H2D_REQUEST));
    rig.system.broken_rules = SNOOP_PUSHES_GO;
    assert_true(offers(&rig, TAKE_H2D_REQUEST));

    rig.line.agents[1] = rig.line.agents[0];
    rig.line.agents[0].h2d_request = NO_EVENT;
    assert_false(offers(&rig, TAKE_H2D_REQUEST)); /* a core has no flaws */
}

TEST(only_a_write_passes_a_forward)
{
    struct rig rig;

    set_up(&rig, 1, true);
    rig.line.memory.forward = MEM_READ_FORWARD;
    rig.line.memory.request = MEM_READ_OWN;
    assert_false(offers(&rig, TAKE_MEM_REQUEST) || offers(&rig, REFUSE_MEM_REQUEST));
    rig.line.memory.request = MEM_WRITE;
    assert_true(offers(&rig, TAKE_MEM_REQUEST));
    assert_false(offers(&rig, REFUSE_MEM_REQUEST));
}

TEST(a_stray_message_and_a_full_channel_are_violations)
{
    struct rig rig;

    set_up(&rig, 1, false);
    rig.line.agents[0].h2d_response = GO_E;
    assert_string_equal(deliver(&rig, TAKE_H2D_RESPONSE), "unexpected-message");
    rig.line.agents[0].h2d_request = SNP_INV;
    assert_null(deliver(&rig, TAKE_H2D_REQUEST));
    rig.line.agents[0].h2d_request = SNP_INV;
    assert_string_equal(deliver(&rig, TAKE_H2D_REQUEST), "channel-overflow");
}

TEST(a_partial_write_merges_into_what_another_cache_stored)
{
    struct rig rig;

    set_up(&rig, 1, false);
    begin(&rig, 1, STORE);
    settle(&rig);
    begin(&rig, 0, WRITE_WEAK);
    settle(&rig);
    assert_int_equal(rig.line.memory.value, (200 + 37 + 37) % 256);
    assert_int_equal(rig.completed, 2);
}

TEST(a_refused_write_has_no_effect)
{
    struct rig rig;

    set_up(&rig, 1, false);
    begin(&rig, 0, WRITE_ORDERED);
    assert_null(deliver(&rig, TAKE_D2H_REQUEST));
    assert_null(deliver(&rig, HOME_EVENT));
    assert_null(deliver(&rig, REFUSE_MEM_REQUEST));
    settle(&rig);
    assert_int_equal(rig.line.memory.value, 200);
    assert_int_equal(rig.stores, 0);
    assert_int_equal(rig.failed, 1);
}

TEST(saving_and_loading_keep_a_line_of_eight_agents)
{
    struct random random = flitsim_random_stream(1, "line", "walk");
    struct rig rig;

    set_up(&rig, MOST_LINE_AGENTS - 1, true);
    for (unsigned step = 0; step < 50000; step++) {
        struct line_moves moves = { 1, { flitsim_line_flip(&rig.system) } };
        uint64_t words[1 + MOST_LINE_AGENTS];
        struct line copy;

        flitsim_line_deliveries(&rig.system, &rig.line, &moves);
        flitsim_line_filter_moves(&rig.system, &rig.line, &moves);
        flitsim_line_operations(&rig.system, &rig.line, step % MOST_LINE_AGENTS,
                                1U << flitsim_random_below(&random, AGENT_EVENT_COUNT), &moves);
        assert_null(flitsim_line_step(&rig.system, &rig.line,
                                      moves.moves[flitsim_random_below(&random, moves.count)],
                                      &rig.hooks));
        flitsim_line_save(&rig.system, &rig.line, words);
        flitsim_line_load(&rig.system, &copy, words);
        assert_memory_equal(copy.agents, rig.line.agents, sizeof(copy.agents));
        assert_memory_equal(&copy.memory, &rig.line.memory, sizeof(copy.memory));
        assert_memory_equal(&copy.home, &rig.line.home, offsetof(struct home_line, saving) + 1);
        assert_int_equal(copy.home.snooped, rig.line.home.snooped);
        assert_int_equal(copy.home_value, rig.line.home_value);
    }
    assert_true(rig.stores > 500 && rig.failed > 500);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_snoop_waits_for_a_go_but_not_for_a_pull),
        cmocka_unit_test(only_a_write_passes_a_forward),
        cmocka_unit_test(a_stray_message_and_a_full_channel_are_violations),
        cmocka_unit_test(a_partial_write_merges_into_what_another_cache_stored),
        cmocka_unit_test(a_refused_write_has_no_effect),
        cmocka_unit_test(saving_and_loading_keep_a_line_of_eight_agents),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
