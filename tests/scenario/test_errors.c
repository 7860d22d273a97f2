/* Each mistake in a scenario's keys and values gets its place, its cause and a remedy. */
#include "scenario/loading.h"

/* The further keys start line 2. */
#define HOST(keys) "components: {cpu: {kind: host,\n" keys "}}"
#define DEVICE(keys) "components: {mem: {kind: type3,\n" keys "}}"

/* What follows starts line 2, and line 3. */
#define PARTS "components: {a: {kind: host}, b: {kind: host}, m: {kind: type3, count: 5}}\n"
#define PLUGGED PARTS "links: {l: {ends: [a, m]}, l3: {ends: [b, m]}}\n"

/* The further keys start line 3. */
#define LINK(keys) PARTS "links: {l: {ends: [a, m0],\n" keys "}}"

TEST(refuses_a_wrong_top_level)
{
    static const struct refusal refusals[] = {
        { "", "1:1", "the scenario is empty" },
        { "# nothing\n", "1:1", "the scenario is empty" },
        { " L 0x1000,8\n", "1:2", "this is no scenario" },
        { "seed: 1", "1:1", "needs 'components'" },
        { "components:\n", "1:12", "there are no components" },
        { "components: [a]", "1:13", "takes named entries" },
        { "novelty: 1\nflitsim: 2", "2:10", "format 2" },
        { SYSTEM "flitsim: 0", "3:10", "use at least 1" },
        { SYSTEM "workload: {}", "3:1", "did you mean 'workloads'?" },
        { SYSTEM "novelty: {}", "3:1",
          "a scenario has no key 'novelty'; use flitsim, description" },
        { SYSTEM "lanes: 8", "3:1", "'lanes' is a key of a link, not of a scenario" },
        { SYSTEM "seed:", "3:6", "'seed' has no value" },
        { SYSTEM "seed: [1]", "3:7", "a list where a single value belongs" },
        { SYSTEM "seed: -1", "3:7", "negative" },
        { SYSTEM "until: 36001s", "3:8", "use at most 36000s" },
        { SYSTEM "description: \"a\\nb\"", "3:14", "several lines" },
    };

    check_refusals(refusals, COUNT_OF(refusals));
}

TEST(refuses_wrong_components)
{
    static const struct refusal refusals[] = {
        { "components: {a.b: {kind: host}}", "1:14", "'a.b' is no name" },
        { "components: {a: host}", "1:17", "write {kind: ...}" },
        { "components: {a: {type: host}}", "1:14", "'a' lacks 'kind'" },
        { "components: {a: {knid: host}}", "1:18", "did you mean 'kind'?" },
        { "components: {a: {kind: typ3}}", "1:24", "did you mean 'type3'?" },
        { "components: {a: {kind: bridge}}", "1:24",
          "use host, type3, type1, type2, pcie, switch, external, genz-requester" },
        { HOST("Capacity: 1GiB"), "2:1", "did you mean 'capacity'?" },
        { HOST("queue_depth: 1"), "2:1", "a key of a type3 device, not of a host" },
        { HOST("capacity: 64GB"), "2:11", "capacity: '64GB' has a doubtful unit; write 64GiB" },
        { HOST("capacity: 6KiB"), "2:11", "a multiple of 4KiB" },
        { HOST("latency: 2ms"), "2:10", "at most 1ms" },
        { HOST("count: 0"), "2:8", "at least 1" },
        { HOST("cache: 1536B"), "2:8", "a multiple of 1KiB" },
        { HOST("cache: {way: 1}"), "2:9", "did you mean 'ways'?" },
        { HOST("core: 3GHz"), "2:7", "write {clock: ...}" },
        { HOST("media: ddr5"), "2:8", "did you mean 'ddr5-4800'?" },
        { HOST("media: [ideal]"), "2:8", "takes a map" },
        { HOST("media: {dies: 2}"), "2:9", "a key of block media, not of DRAM media" },
        { HOST("media: {ranks: 3}"), "2:16", "one of 1, 2, 4" },
        { HOST("media: {preset: ssd, cache_size: 1KiB}"), "2:8", "a cache of 1024 bytes" },
        { HOST("flaws: [drop-write]"), "2:9", "a host cannot have the flaw" },
        { DEVICE("flaws: [corupt-data]"), "2:9", "did you mean 'corrupt-data'?" },
        { DEVICE("flaws: [leak-credit, leak-credit]"), "2:22", "listed twice" },
        { DEVICE("flaws: {a: b}"), "2:8", "takes a list" },
        { DEVICE("metadata: 1"), "2:11", "use true or false" },
        { DEVICE("queue_depth: 65537"), "2:14", "at most 65536" },
        { DEVICE("persistent: 65GiB"), "2:13", "raise 'capacity'" },
        { DEVICE("persistent: 100MiB"), "2:13", "counted in 256MiB" },
        { DEVICE("poisoned: [0, 65]"), "2:15", "a multiple of 64" },
        { DEVICE("poisoned: [64GiB]"), "2:12", "below 0x1000000000" },
    };

    check_refusals(refusals, COUNT_OF(refusals));
}

TEST(refuses_wrong_links)
{
    static const struct refusal refusals[] = {
        { LINK("lanes: 12"), "3:8", "use one of 1, 2, 4, 8, 16" },
        { LINK("rate: 64GT/s"), "3:7", "use one of 8GT/s" },
        { LINK("bit_error_rate: 0.51"), "3:17", "at most 0.5" },
        { LINK("flight_time: 11us"), "3:14", "at most 10us" },
        { LINK("credits: 0"), "3:10", "at least 1" },
        { LINK("retry_buffer: 21"), "3:15", "at least 22" },
        { PARTS "links: {l: {}}", "2:9", "'l' lacks 'ends'" },
        { PARTS "links: {l: {ends: [a]}}", "2:19", "two ends" },
        { PARTS "links: {l: {ends: [m0, a]}}", "2:20", "name a host or a switch as the first end" },
        { PARTS "links: {l: {ends: [a, a]}}", "2:23", "linked to itself" },
        { PARTS "links: {l: {ends: [a, M0]}}", "2:23", "did you mean 'm0'?" },
        { PARTS "links: {l: {ends: [a, zzz]}}", "2:23", "use a, b, m, m0, m1" },
        { PARTS "links: {l: {ends: [a, m0]}, k: {ends: [b, m0]}}", "2:43", "on the link 'l'" },
    };

    check_refusals(refusals, COUNT_OF(refusals));
}

TEST(refuses_wrong_regions)
{
    static const struct refusal refusals[] = {
        { PLUGGED "regions: {r: {devices: []}}", "3:24", "'devices' is empty" },
        { PARTS "links: {l: {ends: [a, m]}}\nregions: {r: {devices: m}}", "3:24",
          "have 5 devices" },
        { PARTS "regions: {r: {devices: [m0]}}", "2:25", "not plugged in" },
        { PLUGGED "regions: {r: {devices: [a]}}", "3:25", "'a' is a host" },
        { PLUGGED "regions: {r: {devices: [r]}}", "3:25", "'r' is a region" },
        { PLUGGED "regions: {r: {devices: [m0, m3]}}", "3:29", "a region for each host" },
        { PLUGGED "regions: {r: {devices: [m0, m0]}}", "3:29", "'m0' is listed twice" },
        { PLUGGED "regions: {r: {devices: m0}, s: {devices: m0}}", "3:42", "in the region 'r'" },
        { PLUGGED "regions: {m: {devices: m0}}", "3:11", "name of a component" },
        { PLUGGED "regions: {r: {devices: m0, granularity: 768B}}", "3:41", "a power of two" },
        { PLUGGED "regions: {r: {devices: m0, granularity: 8KiB}}",
          "3:41",
          "smaller than one granule",
          { "components.m0.capacity=4KiB" } },
        { SYSTEM, "1:33", "52 address bits", { "components.mem.capacity=4PiB" } },
        /* These fit only without the alignment. */
        { SYSTEM,
          "1:33",
          "52 address bits",
          { "components.cpu.capacity=4KiB", "components.mem.capacity=4294967295MiB" } },
    };

    check_refusals(refusals, COUNT_OF(refusals));
}

TEST(refuses_wrong_targets)
{
    static const struct refusal refusals[] = {
        { SYSTEM "workloads: {w: {agent: cpu}}", "3:13", "'w' lacks 'target'" },
        { "components: {m: {kind: genz-memory}}\nworkloads: {w: {agent: m, target: m}}", "2:24",
          "or a genz-requester as the agent" },
        { PARTS "workloads: {w: {agent: a, target: m0}}", "2:35", "ends: [a, m0]" },
        { PLUGGED "workloads: {w: {agent: a, target: b}}", "3:35", "'a' cannot reach 'b'" },
        { PLUGGED "workloads: {w: {agent: a, target: m3}}", "3:35", "memory of 'b'" },
        { WORKLOAD("") "regions: {set: {devices: mem}}", "3:37", "in the region 'set'" },
        { WORKLOAD("baseline: cpus"), "4:11", "did you mean 'cpu'?" },
        { WORKLOAD("baseline: [cpu, mem]"), "4:11", "write one name, or shares" },
        { WORKLOAD("baseline: {cpu: 50%, mem: 49.9%}"), "4:11", "less than 100%" },
        { WORKLOAD("baseline: {cpu: 50%, mem: 51%}"), "4:11", "more than 100%" },
        { WORKLOAD("baseline: {}"), "4:11", "less than 100%" },
        { WORKLOAD("baseline: {cpu: rest, mem: rest}"), "4:28", "only one share" },
        { WORKLOAD("baseline: {cpu: 0.5, mem: rest}"), "4:17", "percentage" },
        { PLUGGED "workloads: {w: {agent: a, target: {m: 50%, m0: 50%}}}", "3:44", "has a share" },
        { WORKLOAD("footprint: 65GiB"), "4:12", "'w' has 64GiB left to it;" },
        { WORKLOAD("footprint: 40GiB}, v: {agent: cpu, target: mem,\nfootprint: 40GiB"), "5:12",
          "'v' has 24GiB left" },
        { WORKLOAD("footprint: 2GiB, baseline: cpu"),
          "4:12",
          "1GiB left to it in the baseline run",
          { "components.cpu.capacity=1GiB" } },
        { WORKLOAD("page_size: 1GiB"),
          "3:37",
          "no page of 1GiB",
          { "components.mem.capacity=1MiB" } },
    };

    check_refusals(refusals, COUNT_OF(refusals));
}

TEST(refuses_wrong_workloads)
{
    static const struct refusal refusals[] = {
        { WORKLOAD("pattern: seq"), "4:10", "did you mean 'sequential'?" },
        { WORKLOAD("read_share: 67"), "4:13", "67%" },
        { WORKLOAD("read_share: 101%"), "4:13", "at most 100%" },
        { WORKLOAD("footprint: 100B"), "4:12", "a multiple of 64B" },
        { WORKLOAD("page_size: 3KiB"), "4:12", "a power of two" },
        { WORKLOAD("requests: 0"), "4:11", "at least 1" },
        { WORKLOAD("trace: t, format: lacky"), "4:19", "did you mean 'lackey'?" },
        { WORKLOAD("pattern: zipf, trace: t"), "4:1", "'pattern' does not go with 'trace'" },
        { WORKLOAD("read_share: 0, trace: t"), "4:1", "'read_share' does not go with 'trace'" },
        { WORKLOAD("requests: 1, duration: 1us"), "4:1", "does not go with 'duration'" },
        { WORKLOAD("stride: 64B"), "4:1", "without 'pattern: stride'" },
        { WORKLOAD("format: lackey"), "4:1", "without 'trace'" },
        { WORKLOAD("arrivals: even"), "4:1", "without 'offered'" },
        { WORKLOAD("warmup: 100000"), "4:9", "below the workload's 100000 requests" },
        { WORKLOAD("warmup: 1us, duration: 1us"), "4:9", "below the workload's 1us" },
        { WORKLOAD("warmup: 2us, start: 1us") "until: 3us", "4:9", "below the workload's 2us" },
        { WORKLOAD("start: 1us") "until: 1us", "4:8", "before this workload starts" },
        { WORKLOAD("duration: 36000s, start: 1ps"), "4:11", "the longest run" },
        { WORKLOAD("trace: '-'}, v: {agent: cpu, target: mem,\ntrace: '-'"), "5:8",
          "standard input already" },
    };

    check_refusals(refusals, COUNT_OF(refusals));
}

TEST(refuses_wrong_expectations)
{
    static const struct refusal refusals[] = {
        { SYSTEM "expect: [a = 1]", "3:10", "not PATH OP VALUE" },
        { SYSTEM "expect: [a..b > 1]", "3:10", "not PATH OP VALUE" },
        { SYSTEM "expect: ['> 1']", "3:10", "not PATH OP VALUE" },
        { SYSTEM "expect: [a >]", "3:10", "no number, word or path" },
        { SYSTEM "expect: [1 < a < 2]", "3:10", "no number, word or path" },
        { SYSTEM "expect: [a < 200ns]", "3:10", "has a unit" },
        { SYSTEM "expect: [a: 1]", "3:10", "a map where a single value belongs" },
    };

    check_refusals(refusals, COUNT_OF(refusals));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(refuses_a_wrong_top_level),  cmocka_unit_test(refuses_wrong_components),
        cmocka_unit_test(refuses_wrong_links),        cmocka_unit_test(refuses_wrong_regions),
        cmocka_unit_test(refuses_wrong_targets),      cmocka_unit_test(refuses_wrong_workloads),
        cmocka_unit_test(refuses_wrong_expectations),
    };

    return cmocka_run_group_tests(tests, NULL, unload);
}
