/* The keys of coherent systems: caching devices, cores, sockets and buffers. */
#include "scenario/loading.h"

/* Lines 1 to 3. */
#define PARTS                                                                        \
    "components: {a: {kind: host, cores: 4}, b: {kind: host}, nic: {kind: type1},\n" \
    "  gpu: {kind: type2}, mem: {kind: type3}, loose: {kind: type1}}\n"              \
    "links: {n: {ends: [a, nic]}, g: {ends: [a, gpu]}, m: {ends: [a, mem]}}\n"

/* The buffers are on line 4, and the workload's keys start line 6. */
#define RUN(keys) PARTS "buffers: {buf: {in: a, size: 256B}}\nworkloads: {w: {\n" keys "}}"

#define HOSTS(links) "components: {h: {kind: host, count: 4}}\nlinks: {\n" links "}"

enum {
    A,
    B,
    NIC,
    GPU
};

TEST(devices_and_hosts_have_their_defaults)
{
    const struct scenario *scenario = LOAD(PARTS);
    const struct component_spec *parts = scenario->components;

    assert_int_equal(parts[NIC].accelerator.latency_ps, 40 * NS);
    assert_int_equal(parts[NIC].cache.size_bytes, MIB);
    assert_int_equal(parts[NIC].cache.bytes_per_s, 150000000000);
    assert_int_equal(parts[GPU].cache.misses, 512);
    assert_false(parts[GPU].accelerator.device_bias);
    assert_int_equal(parts[B].cores, 1);
    assert_int_equal(parts[B].domain, B);
    assert_int_equal(parts[B].home.latency_ps, 20 * NS);
    assert_int_equal(parts[B].home.filter_entries, 262144);

    assert_int_equal(scenario->region_count, 4);
    assert_string_equal(scenario->regions[2].entry.name, "gpu");
    assert_int_equal(scenario->regions[2].size_bytes, 16 * GIB);
    assert_int_equal(scenario->regions[2].ways, 1);

    assert_true(
        LOAD(PARTS, { "components.gpu.bias=device" })->components[GPU].accelerator.device_bias);
}

TEST(a_snoop_filter_is_none_a_count_or_a_map)
{
    static const struct {
        const char *setting;
        uint64_t entries;
        uint64_t ways;
    } rows[] = {
        { "components.a.snoop_filter=none", 0, 0 },
        { "components.a.snoop_filter=4", 4, 4 },
        { "components.a.snoop_filter=64", 64, 16 },
        { "components.a.snoop_filter={entries: 6, ways: 2}", 6, 2 },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const struct home_config *home = &LOAD(PARTS, { rows[i].setting })->components[A].home;

        assert_int_equal(home->filter_entries, rows[i].entries);
        assert_int_equal(home->filter_ways, rows[i].ways);
    }
}

TEST(linked_hosts_are_one_domain)
{
    const struct scenario *scenario =
        LOAD(HOSTS("x: {ends: [h3, h2]}, y: {ends: [h1, h2], latency: 1ns}, z: {ends: [h3, h1]}"),
             { "workloads.w={agent: h3, target: h1}" });

    assert_int_equal(scenario->link_count, 0);
    assert_int_equal(scenario->socket_link_count, 3);
    assert_int_equal(scenario->socket_links[0].hosts[0], 3);
    assert_int_equal(scenario->socket_links[0].config.latency_ps, 45 * NS);
    assert_int_equal(scenario->socket_links[0].config.bytes_per_s, 48000000000);
    assert_int_equal(scenario->socket_links[1].config.latency_ps, NS);
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(scenario->components[i].domain, i > 0);
    assert_true(scenario->workloads[0].coherent);
}

TEST(the_agent_and_target_decide_the_path)
{
    static const struct {
        const char *text;
        bool coherent;
        enum choice cached;
        enum operation load;
        enum operation store;
    } rows[] = {
        { RUN("agent: a, target: mem"), false, CHOICE_DEFAULT, OP_LOAD, OP_STORE },
        { RUN("agent: a.core3, target: mem"), true, CHOICE_DEFAULT, OP_LOAD, OP_STORE },
        { RUN("agent: a, target: mem, baseline: gpu"), true, CHOICE_DEFAULT, OP_LOAD, OP_STORE },
        { RUN("agent: a, target: buf"), true, CHOICE_YES, OP_LOAD, OP_STORE },
        { RUN("agent: nic, target: gpu"), true, CHOICE_YES, OP_LOAD, OP_STORE },
        { RUN("agent: nic, target: a, cached: false"), true, CHOICE_NO, OP_LOAD_UNCACHED,
          OP_STORE_UNCACHED },
        { RUN("agent: gpu, target: a, cached: false, write_request: memwr"), true, CHOICE_NO,
          OP_LOAD_UNCACHED, OP_STORE_THROUGH },
        { RUN("agent: a, target: a, read_request: RdOwn"), true, CHOICE_YES, OP_LOAD_OWN,
          OP_STORE },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const struct workload_spec *workload = LOAD(rows[i].text)->workloads;

        assert_int_equal(workload->coherent, rows[i].coherent);
        assert_int_equal(workload->cached, rows[i].cached);
        assert_int_equal(workload->requests.load, rows[i].load);
        assert_int_equal(workload->requests.store, rows[i].store);
    }
}

TEST(cores_and_buffers_come_in_groups)
{
    const struct scenario *scenario = LOAD("components: {h: {kind: host, count: 2, cores: 3}}\n"
                                           "buffers: {buf: {in: h, size: 128B}}\n"
                                           "workloads: {w: {agent: h.core*, target: buf},\n"
                                           "  v: {agent: h.core2, target: h}}");

    assert_int_equal(scenario->workload_count, 8);
    for (size_t i = 0; i < 6; i++) {
        assert_int_equal(scenario->workloads[i].agent, i / 3);
        assert_int_equal(scenario->workloads[i].core, i % 3);
        assert_ptr_equal(scenario->workloads[i].target.buffer, &scenario->buffers[i / 3]);
        assert_int_equal(scenario->workloads[i].pattern.footprint_bytes, 128);
    }
    assert_int_equal(scenario->workloads[7].agent, 1);
    assert_int_equal(scenario->workloads[7].core, 2);
}

TEST(footprints_count_buffers)
{
    const struct scenario *scenario =
        LOAD(RUN("agent: a, target: a"), { "components.a.capacity=12KiB" });

    assert_int_equal(scenario->workloads[0].pattern.footprint_bytes, 8 * KIB);
}

/* The two devices count, though they are idle. */
TEST(a_domain_has_64_agents)
{
    assert_int_equal(LOAD(RUN("agent: a.core*, target: a"),
                          { "components.a.cores=62", "workloads.v={agent: a, target: buf}",
                            "workloads.u={agent: b.core0, target: b}" })
                         ->workload_count,
                     64);
}

TEST(mistakes_are_refused)
{
    static const struct refusal refusals[] = {
        { RUN("agent: a.core4, target: a"), "6:8", "its last is core3" },
        { RUN("agent: a.cpu0, target: a"), "6:8", "no part 'cpu0'" },
        { RUN("agent: a.core, target: a"), "6:8", "no part 'core'" },
        { RUN("agent: nic.core0, target: a"), "6:8", "a host before the dot" },
        { RUN("agent: loose, target: a"), "6:8", "not plugged in" },
        { RUN("agent: buf, target: a"), "6:8", "is a buffer" },
        { RUN("target: nic, agent: a"), "6:9", "a part that has memory" },
        { RUN("target: a.core*, agent: a"), "6:9", "leave out the dot" },
        { RUN("target: buf, agent: b"), "6:9", "cannot reach 'buf'" },
        { RUN("target: bfu, agent: a"), "6:9", "did you mean 'buf'?" },
        { RUN("target: {buf: 100%}, agent: a"), "6:10", "name it alone" },
        { RUN("footprint: 320B, target: buf, agent: a"), "6:12", "the buffer 'buf' has 256B" },
        { RUN("trace: t, target: buf, agent: a"), "6:8", "cannot run on a buffer" },
        { RUN("read_request: RdShard, target: a, agent: nic"), "6:15", "'RdShared'" },
        { RUN("agent: a.core*, target: a"), "6:8", "over 64", { "components.a.cores=63" } },
        { RUN("agent: a, target: buf"), "6:8", "4096", { "components.a.cache.misses=4097" } },
        { PARTS, NULL, "at most 4096", { "components.nic.cache.misses=4097" } },
        { PARTS, NULL, "does not divide", { "components.a.snoop_filter=24" } },
        { PARTS, NULL, "cannot have the flaw", { "components.mem.flaws=snoop-passes-go" } },
        { PARTS, NULL, "name a type3 device", { "regions.r.devices=[gpu]" } },
        { PARTS, NULL, "does not fit", { "buffers.x={in: gpu, size: 17GiB}" } },
        { PARTS, NULL, "name of a component", { "buffers.a={in: a}" } },
        { HOSTS("x: {lanes: 8, ends: [h0, h1]}"), "3:5", "not of a socket link" },
        { HOSTS("x: {ends: [h0, h1]},\ny: {ends: [h1, h0]}"), "4:16", "already" },
        { HOSTS("x: {ends: [h0, h1]},\ny: {ends: [h1, h2]}"), "4:1", "ends: [h0, h2]" },
        { HOSTS("x: {ends: [h0, h1]}, y: {ends: [h0, h2]}"), "1:14", "ends: [h1, h2]" },
        { HOSTS("x: {ends: [h0, h1]}"), "1:14", "52 address", { "components.h.capacity=3PiB" } },
        { HOSTS(""),
          NULL,
          "differ",
          { "components.h1.cores=2", "workloads.w={agent: h.core*, target: h}" } },
    };

    check_refusals(refusals, COUNT_OF(refusals));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(devices_and_hosts_have_their_defaults),
        cmocka_unit_test(a_snoop_filter_is_none_a_count_or_a_map),
        cmocka_unit_test(linked_hosts_are_one_domain),
        cmocka_unit_test(the_agent_and_target_decide_the_path),
        cmocka_unit_test(cores_and_buffers_come_in_groups),
        cmocka_unit_test(footprints_count_buffers),
        cmocka_unit_test(a_domain_has_64_agents),
        cmocka_unit_test(mistakes_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, unload);
}
