/* Groups: counts, pairing, and overrides of single members. */
#include "scenario/loading.h"

/* Components 0 and 1 are hosts, and 2 to 5 devices. What follows starts line 3. */
#define RACK                                                                                  \
    "components: {h: {kind: host, count: 2}, m: {kind: type3, count: 4, media: ddr4-3200}}\n" \
    "links: {l: {ends: [h, m]}}\n"

#define LOADED_RACK RACK "workloads:\n  w: {agent: h, target: m, pattern: stride, stride: 64B}\n"

static const char *target_name(const struct scenario *scenario, size_t workload)
{
    return scenario->regions[scenario->workloads[workload].target.shares[0].region].entry.name;
}

TEST(pairs_the_larger_group_in_blocks)
{
    const struct scenario *scenario = LOAD(LOADED_RACK);

    assert_int_equal(scenario->component_count, 6);
    assert_string_equal(scenario->components[5].entry.name, "m3");
    assert_string_equal(scenario->components[5].entry.group, "m");
    assert_int_equal(scenario->link_count, 4);
    assert_int_equal(scenario->workload_count, 4);
    for (size_t i = 0; i < 4; i++) {
        assert_int_equal(scenario->links[i].upper, i / 2);
        assert_int_equal(scenario->links[i].lower, 2 + i);
        assert_int_equal(scenario->workloads[i].agent, i / 2);
    }
    assert_string_equal(scenario->workloads[2].entry.name, "w2");
    assert_string_equal(scenario->workloads[2].entry.group, "w");
    assert_string_equal(target_name(scenario, 2), "m2");
}

TEST(takes_one_member_for_each_mention_of_a_group)
{
    const struct scenario *scenario = LOAD(RACK "workloads:\n"
                                                "  own: {agent: h, target: h}\n"
                                                "  w: {agent: h, target: {m: 25%, h: rest}}\n"
                                                "  one: {agent: h1, target: m3}\n");

    assert_int_equal(scenario->workload_count, 2 + 4 + 1);
    assert_string_equal(target_name(scenario, 1), "h1");
    assert_string_equal(target_name(scenario, 5), "m3");
    assert_int_equal(scenario->workloads[5].target.shares[1].region, 1);
    assert_null(scenario->workloads[6].entry.group);
}

TEST(pairs_each_with_each)
{
    const struct scenario *scenario = LOAD(
        "components: {h: {kind: host}, a: {kind: type3, count: 2}, b: {kind: type3, count: 3}}\n"
        "links: {a: {ends: [h, a]}, b: {ends: [h, b]}}\n"
        "workloads: {w: {agent: h, target: a, baseline: b, pairing: all}}\n");

    assert_int_equal(scenario->workload_count, 6);
    for (size_t i = 0; i < 6; i++) {
        assert_int_equal(scenario->workloads[i].target.shares[0].region, 1 + i / 3);
        assert_int_equal(scenario->workloads[i].baseline.shares[0].region, 3 + i % 3);
    }
}

TEST(numbers_a_group_of_one)
{
    const struct scenario *scenario =
        LOAD(WORKLOAD(""),
             { "components.mem.count=1", "regions.r.devices=mem", "workloads.w.target=r" });

    assert_string_equal(scenario->components[1].entry.name, "mem0");
    assert_string_equal(scenario->links[0].entry.name, "slot0");
    assert_string_equal(scenario->workloads[0].entry.name, "w");
}

TEST(lets_an_entry_override_a_member)
{
    const struct scenario *scenario =
        LOAD(RACK "workloads:\n"
                  "  w3: {target: {h: 50%, m: rest}, pattern: zipf, outstanding: ~}\n"
                  "  w: {agent: h, target: m, pattern: stride, stride: 64B, outstanding: 8}\n"
                  "  w4: {agent: h0, target: h0}\n");

    assert_int_equal(scenario->workload_count, 5);
    assert_int_equal(scenario->workloads[2].pattern.kind, PATTERN_STRIDE);
    assert_int_equal(scenario->workloads[2].schedule.outstanding, 8);
    assert_string_equal(scenario->workloads[3].entry.group, "w");
    assert_string_equal(target_name(scenario, 3), "h1");
    assert_int_equal(scenario->workloads[3].pattern.kind, PATTERN_ZIPF);
    assert_int_equal(scenario->workloads[3].schedule.outstanding, 64);
    assert_null(scenario->workloads[4].entry.group);
}

TEST(lets_a_setting_override_a_member)
{
    const struct scenario *scenario =
        LOAD(LOADED_RACK, { "components.m1.media.channels=1", "links.l2.lanes=4", "links.l.lanes=8",
                            "workloads.w3.trace=t" });

    assert_string_equal(scenario->components[3].type3.media.preset, "ddr4-3200");
    assert_int_equal(scenario->components[3].type3.media.channels, 1);
    assert_int_equal(scenario->components[4].type3.media.channels, 2);
    assert_int_equal(scenario->links[1].config.lanes, 8);
    assert_int_equal(scenario->links[2].config.lanes, 4);
    assert_null(scenario->workloads[2].trace.path);
    assert_string_equal(scenario->workloads[3].trace.path, "t");
}

TEST(refuses_wrong_groups)
{
    static const struct refusal refusals[] = {
        { RACK, "2:9", "the 4 of 'm' with the 3 of 'h'", { "components.h.count=3" } },
        { RACK, "2:23", "'m0' is on the link 'l0' already", { "links.l.pairing=all" } },
        { RACK, NULL, "use order or all", { "links.l.pairing=each" } },
        { RACK, NULL, "'h1' clashes with a member of 'h'", { "components.h1.kind=type3" } },
        { RACK, NULL, "'h1' clashes with a member of 'h'", { "components.h1.count=2" } },
        { RACK, NULL, "cannot be removed", { "links.l1=null" } },
        { RACK, NULL, "use l, l0, l1, l2 or l3", { "links.l4.lanes=8" } },
        { RACK, NULL, "at most 65536", { "components.m.count=65537" } },
        { RACK, "1:41", "over 65536 entries", { "components.m.count=65535" } },
        { RACK "workloads: {w: {agent: h, target: h}, w1: {target: m}}", "3:52",
          "'m' is a group, but 'w1' is a single member" },
        { "components: {h: {kind: host, count: 300}, m: {kind: type3, count: 300}}\n"
          "links: {l: {ends: [h, m], pairing: all}}",
          "2:9", "over 65536 entries" },
        { "components: {a: &g {kind: host, count: 1}, b: *g, c: *g, d: *g, e: *g}\n"
          "links: {l: {ends: [a, b, c, d, e]}}",
          "2:32", "over 4 groups" },
    };

    check_refusals(refusals, COUNT_OF(refusals));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pairs_the_larger_group_in_blocks),
        cmocka_unit_test(takes_one_member_for_each_mention_of_a_group),
        cmocka_unit_test(pairs_each_with_each),
        cmocka_unit_test(numbers_a_group_of_one),
        cmocka_unit_test(lets_an_entry_override_a_member),
        cmocka_unit_test(lets_a_setting_override_a_member),
        cmocka_unit_test(refuses_wrong_groups),
    };

    return cmocka_run_group_tests(tests, NULL, unload);
}
