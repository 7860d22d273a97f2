/* What a correct scenario loads as. */
#include "scenario/loading.h"

#include "scenario/loader.h"

#define GIGA UINT64_C(1000000000)

TEST(fills_in_the_parts_defaults)
{
    const struct scenario *scenario = LOAD(SYSTEM);
    const struct component_spec *host = &scenario->components[0];
    const struct component_spec *device = &scenario->components[1];
    const struct link_config *link = &scenario->links[0].config;

    assert_int_equal(scenario->seed, 1);
    assert_int_equal(scenario->until_ps, UNLIMITED);
    assert_null(scenario->description);

    assert_int_equal(host->kind, COMPONENT_HOST);
    assert_int_equal(host->host.capacity_bytes, 64 * GIB);
    assert_string_equal(host->host.media.preset, "ddr5-4800");
    assert_int_equal(host->host.latency_ps, 65 * NS);
    assert_int_equal(host->host.tags, 1024);
    assert_memory_equal(&host->cache, (&(struct cache_config){ 8 * MIB, 16, 10 * NS, 0, 64 }),
                        sizeof(host->cache));
    assert_memory_equal(&host->core, (&(struct core_config){ 3 * GIGA, 4, 256 }),
                        sizeof(host->core));

    assert_int_equal(device->kind, COMPONENT_TYPE3);
    assert_int_equal(device->link, 0);
    assert_int_equal(device->type3.capacity_bytes, 64 * GIB);
    assert_int_equal(device->type3.latency_ps, 40 * NS);
    assert_int_equal(device->type3.queue_depth, 512);
    assert_true(device->type3.metadata);

    assert_int_equal(link->lanes, 16);
    assert_int_equal(link->transfers_per_s, 32 * GIGA);
    assert_true(link->multi_header && !link->sync_header_bypass && link->bit_error_rate == 0);
    assert_int_equal(link->port_latency_ps, 25 * NS);
    assert_int_equal(link->flight_time_ps, 5 * NS);
    assert_int_equal(link->retrain_time_ps, 2 * US);
    assert_int_equal(link->credits, 256);
    assert_int_equal(link->retry_buffer, 128);
}

TEST(fills_in_a_workloads_defaults)
{
    const struct workload_spec *workload = LOAD(WORKLOAD(""))->workloads;

    assert_string_equal(workload->entry.name, "w");
    assert_string_equal(workload->entry.at.file, "s.yaml");
    assert_int_equal(workload->entry.at.line, 3);
    assert_int_equal(workload->target.share_count, 1);
    assert_int_equal(workload->baseline.share_count, 0);
    assert_int_equal(workload->page_bytes, 4 * KIB);
    assert_int_equal(workload->cached, CHOICE_DEFAULT);
    assert_int_equal(workload->pattern.kind, PATTERN_RANDOM);
    assert_true(workload->pattern.read_share == 1 && workload->pattern.zipf_exponent == 0.99);
    assert_int_equal(workload->pattern.footprint_bytes, GIB);
    assert_int_equal(workload->pattern.stride_bytes, 256);
    assert_null(workload->trace.path);
    assert_int_equal(workload->schedule.outstanding, 64);
    assert_int_equal(workload->schedule.requests, 100000);
    assert_int_equal(workload->schedule.duration_ps, UNLIMITED);
    assert_int_equal(workload->schedule.offered_bytes_per_s, 0);
    assert_true(workload->schedule.paced);
}

TEST(lets_some_defaults_follow_other_keys)
{
    assert_int_equal(LOAD(WORKLOAD("offered: 2GB/s"))->workloads->schedule.outstanding, 1024);
    assert_int_equal(LOAD(WORKLOAD("duration: 1us"))->workloads->schedule.requests, UNLIMITED);
    assert_int_equal(LOAD(WORKLOAD("trace: t"))->workloads->schedule.requests, UNLIMITED);
    assert_int_equal(LOAD(WORKLOAD("") "until: 1us")->workloads->schedule.requests, UNLIMITED);
    assert_int_equal(LOAD(WORKLOAD("requests: 7") "until: 1us")->workloads->schedule.requests, 7);
}

TEST(reads_the_keys_of_parts)
{
    const struct scenario *scenario =
        LOAD("description: >\n  two\n  words\n"
             "seed: 0xFFFFFFFFFFFFFFFF\n"
             "components:\n"
             "  no: {kind: HOST, cache: 1MiB, core: {clock: 2.5GHz}, flaws: leak-credit,\n"
             "       media: {preset: DDR4-3200, channels: 1, mapping: Interleaved, refresh: off}}\n"
             "  007: {kind: Type3, media: {preset: ssd, dies: 2}, poisoned: [0x40, 1KiB]}\n"
             "links: {l: {ends: [no, 007], lanes: X8, rate: 16 GT/s, bit_error_rate: 2e-6}}\n");
    const struct component_spec *host = &scenario->components[0];
    const struct type3_config *device = &scenario->components[1].type3;

    assert_string_equal(scenario->description, "two words");
    assert_int_equal(scenario->seed, UINT64_MAX);
    assert_int_equal(host->cache.size_bytes, MIB);
    assert_int_equal(host->cache.ways, 16);
    assert_int_equal(host->core.clock_hz, 2500000000);
    assert_int_equal(host->flaw_count, 1);
    assert_string_equal(host->flaws[0]->name, "leak-credit");
    assert_string_equal(host->host.media.preset, "ddr4-3200");
    assert_int_equal(host->host.media.channels, 1);
    assert_int_equal(host->host.media.mapping, MAPPING_INTERLEAVED);
    assert_false(host->host.media.refresh);
    assert_int_equal(device->media.dies, 2);
    assert_int_equal(device->poisoned_count, 2);
    assert_int_equal(device->poisoned[1], 1024);
    assert_int_equal(scenario->links[0].config.lanes, 8);
    assert_int_equal(scenario->links[0].config.transfers_per_s, 16 * GIGA);
    assert_true(scenario->links[0].config.bit_error_rate == 2e-6);
}

TEST(reads_the_keys_of_workloads)
{
    const struct workload_spec *workload =
        LOAD(WORKLOAD("pattern: Stride, stride: 4KiB, read_share: 67%, warmup: 1e3, cached: no, "
                      "start: 1.5us, offered: 25GB/s, arrivals: even"))
            ->workloads;

    assert_int_equal(workload->pattern.kind, PATTERN_STRIDE);
    assert_int_equal(workload->pattern.stride_bytes, 4096);
    assert_true(workload->pattern.read_share == 0.67);
    assert_int_equal(workload->cached, CHOICE_NO);
    assert_int_equal(workload->schedule.warmup_requests, 1000);
    assert_int_equal(workload->schedule.start_ps, 1500 * NS);
    assert_int_equal(workload->schedule.offered_bytes_per_s, 25 * GIGA);
    assert_int_equal(workload->schedule.arrivals, ARRIVALS_EVEN);

    workload =
        LOAD(WORKLOAD("trace: t, format: LACKEY, trace_clock: 2GHz, warmup: 2us"))->workloads;
    assert_string_equal(workload->trace.format, "lackey");
    assert_int_equal(workload->trace.clock_hz, 2 * GIGA);
    assert_int_equal(workload->trace.at.column, 8);
    assert_int_equal(workload->schedule.warmup_ps, 2 * US);
    assert_int_equal(workload->schedule.warmup_requests, 0);
}

TEST(makes_regions_of_hosts_sets_and_lone_devices)
{
    const struct scenario *scenario =
        LOAD("components:\n"
             "  m: {kind: type3, count: 3}\n"
             "  m1: {capacity: 36KiB}\n"
             "  lone: {kind: type3, capacity: 1GiB}\n"
             "  spare: {kind: type3}\n"
             "  cpu: {kind: host, capacity: 2GiB}\n"
             "links: {l: {ends: [cpu, m]}, k: {ends: [cpu, lone]}}\n"
             "regions: {set: {devices: [m2, m0, m1], granularity: 16KiB}}\n");
    const struct region_spec *regions = scenario->regions;

    assert_int_equal(scenario->region_count, 3);
    assert_string_equal(regions[0].entry.name, "cpu");
    assert_int_equal(regions[0].ways, 0);
    assert_int_equal(regions[0].size_bytes, 2 * GIB);
    assert_int_equal(regions[1].host, 5);
    assert_int_equal(regions[1].ways, 3);
    assert_int_equal(regions[1].devices[0], 2);
    assert_int_equal(regions[1].size_bytes, 3 * 32 * KIB);
    assert_string_equal(regions[2].entry.name, "lone");
    assert_int_equal(regions[2].ways, 1);
    assert_int_equal(regions[2].granularity_bytes, 256);
    assert_int_equal(regions[2].size_bytes, GIB);
    assert_int_equal(scenario->components[4].link, NO_INDEX);
}

TEST(weighs_shares)
{
    const struct target_spec *target =
        &LOAD(WORKLOAD("baseline: {mem: 25%, cpu: Rest}"))->workloads->baseline;

    assert_int_equal(target->share_count, 2);
    assert_int_equal(target->shares[0].region, 1);
    assert_true(target->shares[0].weight == 0.25 && target->shares[1].weight == 0.75);

    target = &LOAD(WORKLOAD("baseline: {mem: 0, cpu: rest}"))->workloads->baseline;
    assert_int_equal(target->share_count, 1);
    assert_int_equal(target->shares[0].region, 0);

    target = &LOAD(WORKLOAD("baseline: {mem: 100%, cpu: rest}"))->workloads->baseline;
    assert_int_equal(target->share_count, 1);
    assert_int_equal(target->shares[0].region, 1);
}

#define SMALL                                                                                \
    "components: {cpu: {kind: host, capacity: 8MiB}, mem: {kind: type3, capacity: 16MiB}}\n" \
    "links: {slot: {ends: [cpu, mem]}}\n"                                                    \
    "workloads:\n"                                                                           \
    "  a: {agent: cpu, target: mem}\n"

static uint64_t first_footprint(const char *text)
{
    return LOAD(text)->workloads[0].pattern.footprint_bytes;
}

TEST(shrinks_default_footprints_to_fit)
{
    assert_int_equal(first_footprint(SMALL), 16 * MIB);
    assert_int_equal(first_footprint(SMALL "  b: {agent: cpu, target: cpu}"), 16 * MIB);
    assert_int_equal(first_footprint(SMALL "  b: {agent: cpu, target: mem}"), 8 * MIB);
    assert_int_equal(first_footprint(SMALL "  b: {agent: cpu, target: mem, trace: t}"), 8 * MIB);
    assert_int_equal(first_footprint(SMALL "  b: {agent: cpu, target: mem, footprint: 64B}"),
                     16 * MIB - 4 * KIB);
    /* In the baseline run b joins a. */
    assert_int_equal(
        first_footprint(SMALL "  b: {agent: cpu, target: cpu, baseline: mem, footprint: 1MiB}"),
        15 * MIB);
    /* Of b's 12 MiB, 8 fit the host and 4 spill. */
    assert_int_equal(
        first_footprint(SMALL "  b: {agent: cpu, target: {cpu: 99%, mem: 1%}, footprint: 12MiB}"),
        12 * MIB);

    const struct scenario *scenario = LOAD(SMALL, { "workloads.a.baseline=cpu" });
    assert_int_equal(scenario->workloads[0].pattern.footprint_bytes, 8 * MIB);
    scenario = LOAD(SMALL, { "workloads.a.target={cpu: 50%, mem: 50%}" });
    assert_int_equal(scenario->workloads[0].pattern.footprint_bytes, 24 * MIB);
}

TEST(parses_expectations)
{
    const struct expectation *expected = LOAD(SYSTEM "expect:\n"
                                                     "  - workloads.*.gb_per_s > 30.5\n"
                                                     "  - a.b<=-2e3\n"
                                                     "  - a == a.c\n"
                                                     "  - a != \"12\"\n"
                                                     "  - digest>=3fa9\n"
                                                     "  - a<0\n")
                                             ->expectations;

    assert_string_equal(expected[0].path, "workloads.*.gb_per_s");
    assert_int_equal(expected[0].comparison, COMPARE_GREATER);
    assert_true(expected[0].is_number && expected[0].number == 30.5);
    assert_int_equal(expected[0].at.line, 4);
    assert_string_equal(expected[1].text, "a.b<=-2e3");
    assert_int_equal(expected[1].comparison, COMPARE_LESS_EQUAL);
    assert_true(expected[1].number == -2000);
    assert_int_equal(expected[2].comparison, COMPARE_EQUAL);
    assert_string_equal(expected[2].value, "a.c");
    assert_int_equal(expected[3].comparison, COMPARE_NOT_EQUAL);
    assert_string_equal(expected[3].value, "12");
    assert_false(expected[2].is_number || expected[3].is_number || expected[4].is_number);
    assert_int_equal(expected[4].comparison, COMPARE_GREATER_EQUAL);
    assert_int_equal(expected[5].comparison, COMPARE_LESS);
    assert_true(expected[5].is_number);
}

static void check_row(const struct key_table *table, const struct key *key)
{
    const char *limits[] = { key->least, key->most, key->multiple_of };
    union amount amount;
    struct complaint why;

    assert_ptr_equal(flitsim_key_find(table, key->name), key);
    assert_int_equal(key->meaning[strlen(key->meaning) - 1], '.');
    assert_true(key->needs == NULL || flitsim_key_find(table, key->needs) < key);
    assert_true(key->unless == NULL || flitsim_key_find(table, key->unless) != NULL);
    for (size_t i = 0; i < COUNT_OF(key->excludes); i++)
        assert_true(key->excludes[i] == NULL || flitsim_key_find(table, key->excludes[i]) != NULL);
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        if (limits[i] != NULL &&
            !flitsim_quantity_parse(key->type->quantity, limits[i], &amount, &why))
            fail_msg("%s: '%s' %s", key->name, limits[i], why.text);
}

TEST(has_sound_tables)
{
    for (size_t i = 0; flitsim_key_table(i) != NULL; i++)
        for (size_t k = 0; k < flitsim_key_table(i)->count; k++)
            check_row(flitsim_key_table(i), &flitsim_key_table(i)->keys[k]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fills_in_the_parts_defaults),
        cmocka_unit_test(fills_in_a_workloads_defaults),
        cmocka_unit_test(lets_some_defaults_follow_other_keys),
        cmocka_unit_test(reads_the_keys_of_parts),
        cmocka_unit_test(reads_the_keys_of_workloads),
        cmocka_unit_test(makes_regions_of_hosts_sets_and_lone_devices),
        cmocka_unit_test(weighs_shares),
        cmocka_unit_test(shrinks_default_footprints_to_fit),
        cmocka_unit_test(parses_expectations),
        cmocka_unit_test(has_sound_tables),
    };

    return cmocka_run_group_tests(tests, NULL, unload);
}
