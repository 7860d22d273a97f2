/* The fabric manager's jobs, as tasks run them. */
#include "cxl/switch/yard.h"

/* VCS 0 is a's, with `one` and m.ld0. VCS 1 is b's, with m.ld1 and a free vPPB. */
static const char rack[] =
    "components: {a: {kind: host}, b: {kind: host}, sw: {kind: switch},\n"
    "  one: {kind: type3}, m: {kind: type3, logical_devices: 2}, old: {kind: type3, version: "
    "1.1}}\n"
    "links: {from-a: {ends: [a, sw]}, from-b: {ends: [b, sw]},\n"
    "  to-one: {ends: [sw, one]}, to-m: {ends: [sw, m]}, to-old: {ends: [sw, old]}}\n"
    "workloads: {u: {agent: a, target: one}, v: {agent: a, target: m.ld0},\n"
    "  w: {agent: b, target: m.ld1}}\n"
    "events: {x: {at: 1s, do: bind, part: m.ld0, to: b}}\n";

static const struct binding one_in_a = { 0, 0, 2, NO_LD };
static const struct binding ld0_in_a = { 0, 1, 3, 0 };
static const struct binding ld0_in_b = { 1, 1, 3, 0 };
static const struct binding ld1_in_b = { 1, 0, 3, 1 };

struct errand {
    enum {
        TO_BIND,
        TO_UNBIND,
        TO_CLEAR
    } job;
    struct binding binding;
    enum unbind_option option;

    struct fabric_manager *manager;
    const char *outcome; /* NULL until it is over */
};

static void run_errand(struct task *task, void *context)
{
    struct errand *errand = context;
    const char *failure = NULL;

    if (errand->job == TO_BIND)
        failure = flitsim_manager_bind(errand->manager, task, errand->binding);
    else if (errand->job == TO_UNBIND)
        failure = flitsim_manager_unbind(errand->manager, task, errand->binding, errand->option);
    else
        failure = flitsim_manager_clear(errand->manager, task, errand->binding);
    errand->outcome = failure != NULL ? failure : "done";
}

static void start(struct system *system, struct errand *errand)
{
    errand->manager = part_named(system, "sw")->manager;
    flitsim_task_start(&system->tasks, run_errand, errand);
}

static const char *outcome_of(struct system *system, unsigned job, struct binding binding)
{
    struct errand errand = { .job = job, .binding = binding, .option = UNBIND_BY_SURPRISE };

    start(system, &errand);
    yard_settle(system);
    assert_non_null(errand.outcome);
    return errand.outcome;
}

TEST(only_clearing_keeps_data_from_the_next_host)
{
    for (unsigned clears = 0; clears <= 1; clears++) {
        struct system *system = yard_boot(rack);

        assert_int_equal(yard_store(slot_of(system, "m.ld0", "a"), 4096, 7), ACCESS_DONE);
        assert_int_equal(yard_store(slot_of(system, "m.ld1", "b"), 4096, 8), ACCESS_DONE);
        assert_string_equal(outcome_of(system, TO_UNBIND, ld0_in_a), "done");
        if (clears)
            assert_string_equal(outcome_of(system, TO_CLEAR, ld0_in_b), "done");
        assert_string_equal(outcome_of(system, TO_BIND, ld0_in_b), "done");
        assert_int_equal(word_at(slot_of(system, "m.ld0", "b"), 4096), clears ? 0 : 7);
        assert_int_equal(word_at(slot_of(system, "m.ld1", "b"), 4096), 8);
        yard_free(system);
    }
}

TEST(each_refusal_has_its_reason)
{
    struct system *system = yard_boot(rack);

    assert_contains(outcome_of(system, TO_BIND, ld0_in_b), "refused the binding");
    assert_contains(outcome_of(system, TO_UNBIND, ld0_in_b), "refused to unbind");
    assert_contains(outcome_of(system, TO_BIND, (struct binding){ 1, 1, 4, NO_LD }), "CXL 1.1");
    assert_contains(outcome_of(system, TO_CLEAR, (struct binding){ 1, 1, 3, 2 }), "did not clear");
    flitsim_link_hold(link_named(system, "to-one"), HOLD_CUT, true);
    assert_contains(outcome_of(system, TO_CLEAR, one_in_a), "link is down");
    yard_free(system);
}

TEST(an_unbinding_returns_when_it_is_over_and_others_wait_their_turn)
{
    struct system *system = yard_boot(rack);
    struct errand first = { .job = TO_UNBIND, .binding = one_in_a, .option = UNBIND_WHEN_DOWN };
    struct errand second = { .job = TO_UNBIND, .binding = ld1_in_b, .option = UNBIND_BY_SURPRISE };

    start(system, &first);
    start(system, &second);
    yard_settle(system);
    assert_null(first.outcome);
    assert_null(second.outcome);

    flitsim_link_hold(link_named(system, "to-one"), HOLD_CUT, true);
    yard_settle(system);
    assert_string_equal(first.outcome, "done");
    assert_string_equal(second.outcome, "done");
    assert_int_equal(part_named(system, "sw")->cxl_switch->stats.unbinds, 2);
    yard_free(system);
}

/* The link goes down at each moment of the exchange in turn. */
TEST(clearing_is_tried_again_on_a_link_that_has_come_back)
{
    for (uint64_t cut_ps = 0; cut_ps < 3 * US; cut_ps += 100 * NS) {
        struct system *system = yard_boot(rack);
        struct errand errand = { .job = TO_CLEAR, .binding = ld0_in_a };
        uint8_t line[LINE_BYTES];

        assert_int_equal(yard_store(slot_of(system, "m.ld0", "a"), 0, 7), ACCESS_DONE);
        start(system, &errand);
        yard_run_for(system, cut_ps);
        flitsim_link_hold(link_named(system, "to-m"), HOLD_CUT, true);
        yard_run_for(system, 10 * US);
        flitsim_link_hold(link_named(system, "to-m"), HOLD_CUT, false);
        yard_settle(system);
        assert_string_equal(errand.outcome, "done");
        (void)flitsim_store_read(&part_named(system, "m.ld0")->type3->store, 0, line);
        assert_int_equal(line[0], 0);
        yard_free(system);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_clearing_keeps_data_from_the_next_host),
        cmocka_unit_test(each_refusal_has_its_reason),
        cmocka_unit_test(an_unbinding_returns_when_it_is_over_and_others_wait_their_turn),
        cmocka_unit_test(clearing_is_tried_again_on_a_link_that_has_come_back),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
