/* What flaws do to packets, where a whole scenario would not show it. */
#include "genz/faults/flaws.h"

#include "genz/component/event_bench.h"
#include "genz/pair.h"
#include "scenario/flaws.h"

static void install(struct rig_part *part, const char *name)
{
    size_t index = 0;

    while (flitsim_genz_flaw(index) != NULL && strcmp(flitsim_genz_flaw(index)->name, name) != 0)
        index++;
    assert_non_null(flitsim_genz_flaw(index));
    assert_true(flitsim_genz_flaw_install(flitsim_genz_flaw(index), part->component));
}

TEST(each_flaw_has_a_name_of_its_own_and_one_fabric)
{
    for (size_t i = 0; flitsim_flaw(i) != NULL; i++) {
        unsigned sites = flitsim_flaw(i)->sites;

        assert_true(((sites & ~(unsigned)IN_ANY_GENZ_PART) != 0) !=
                    ((sites & IN_ANY_GENZ_PART) != 0));
        for (size_t k = 0; k < i; k++)
            assert_string_not_equal(flitsim_flaw(i)->name, flitsim_flaw(k)->name);
    }
}

TEST(a_flaw_strikes_first_and_then_once_in_100)
{
    struct pair pair = pair_new();

    pair_start(&pair);
    install(pair.mem, "corrupt-payload");
    for (unsigned i = 0; i <= 200; i++)
        assert_int_equal(pair_load(&pair, 0), i % 100 == 0 ? 0x10 : 0);
    rig_free(pair.rig);
}

TEST(a_replayed_write_undoes_a_later_one_unnoticed)
{
    struct pair pair = pair_new();

    pair_start(&pair);
    install(pair.cpu, "replay-write");
    assert_int_equal(pair_store(&pair, 0, 1), ACCESS_DONE);
    assert_int_equal(pair_store(&pair, 64, 2), ACCESS_DONE);
    assert_int_equal(pair_store(&pair, 0, 3), ACCESS_DONE);
    assert_int_equal(pair_load(&pair, 0), 1);
    assert_int_equal(pair_load(&pair, 64), 2);
    assert_int_equal(pair.cpu->component->requests.stats.stray_answers, 0);
    rig_free(pair.rig);
}

TEST(a_switchs_event_flaws_spare_what_it_relays)
{
    static const char *const names[] = { "ignore-halt", "hasty-event", "skip-event-id",
                                         "renumber-event", "no-failover" };
    struct event_bench *bench = bench_running();

    for (size_t i = 0; i < COUNT_OF(names); i++)
        install(bench->relay, names[i]);
    bench_signal(bench->memory, CAUSE_BIST_FAILURE);
    rig_run(bench->rig);
    assert_int_equal(bench->managers[CID_PFM].count, 1);
    assert_int_equal(bench->managers[CID_PFM].heard[0].event_id, 1);
    bench_free(bench);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_flaw_has_a_name_of_its_own_and_one_fabric),
        cmocka_unit_test(a_flaw_strikes_first_and_then_once_in_100),
        cmocka_unit_test(a_replayed_write_undoes_a_later_one_unnoticed),
        cmocka_unit_test(a_switchs_event_flaws_spare_what_it_relays),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
