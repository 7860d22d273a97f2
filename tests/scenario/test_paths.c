/* The keys of workloads on CXL.io, and of those with virtual addresses. */
#include "scenario/loading.h"

#define RUN(keys)                                                                               \
    "components: {cpu: {kind: host}, ssd: {kind: pcie}, nic: {kind: type1},\n"                  \
    "  gpu: {kind: type2}, mem: {kind: type3}}\n"                                               \
    "links: {s: {ends: [cpu, ssd]}, n: {ends: [cpu, nic]}, g: {ends: [cpu, gpu]},\n"            \
    "  m: {ends: [cpu, mem]}}\n"                                                                \
    "buffers: {near: {in: cpu}, far: {in: gpu}, big: {in: mem}, small: {in: mem, size: 64B}}\n" \
    "workloads: {w: {" keys "}}"

static const struct workload_spec *workload(const char *text)
{
    return &LOAD(text)->workloads[0];
}

TEST(a_device_without_cxl_cache_does_dma)
{
    assert_int_equal(workload(RUN("agent: ssd, target: cpu"))->path, PATH_IO);
    assert_int_equal(workload(RUN("agent: mem, target: cpu"))->path, PATH_IO);
    assert_int_equal(workload(RUN("agent: nic, target: cpu"))->path, PATH_AUTO);
    assert_int_equal(LOAD(RUN("agent: nic, target: cpu"), { "components.nic.protocols=[io]" })
                         ->workloads[0]
                         .path,
                     PATH_IO);
}

TEST(only_private_dma_is_relaxed_unless_it_says_so)
{
    assert_true(workload(RUN("agent: ssd, target: cpu"))->requests.relaxed);
    assert_false(workload(RUN("agent: ssd, target: cpu, ordered: true"))->requests.relaxed);
    assert_false(workload(RUN("agent: ssd, target: near"))->requests.relaxed);
    assert_false(workload(RUN("agent: ssd, target: cpu, script: [load 0]"))->requests.relaxed);
    assert_false(workload(RUN("agent: cpu, target: gpu, path: io"))->requests.relaxed);
    assert_true(
        workload(RUN("agent: ssd, target: near, relaxed_ordering: true"))->requests.relaxed);
}

TEST(mistakes_are_refused)
{
    static const struct mistake mistakes[] = {
        { RUN("agent: ssd, target: cpu, ^cached: true"), "whose link has CXL.cache" },
        { RUN("agent: nic, target: cpu, path: io, ^read_request: RdOwn"), "remove 'path: io'" },
        { RUN("agent: ssd, target: near, pattern: ^stress"), "needs a cache" },
        { RUN("agent: ssd, script: [load near, ^flush near]"), "'flush near' needs a cache" },
        { RUN("agent: ssd, script: [^load near via RdOwn]"), "needs a cache" },
        { RUN("agent: ssd, script: [^min near 1]"), "use add, swap or cas" },
        { RUN("agent: ssd, script: [^add near+4 1]"), "aligned" },
        { RUN("agent: cpu, path: io, target: ^mem"), "Type 2" },
        { RUN("agent: cpu, path: io, target: gpu, baseline: ^cpu"), "Type 2" },
        { RUN("agent: cpu, path: io, script: [load far, ^load near]"), "move 'near'" },
        { RUN("agent: cpu, target: cpu, ats: ^true"), "no DTLB" },
        { RUN("agent: nic, target: cpu, ats: true, page_size: ^1KiB"), "4KiB to 2MiB" },
        { RUN("agent: nic, target: near, ats: true, page_size: ^8KiB"), "that of a buffer" },
        { RUN("agent: nic, target: near, ats: true, io_only: ^5%"), "does not go with" },
        { RUN("agent: nic, target: cpu, ^io_only: 5%"), "ats" },
        { RUN("agent: nic, target: cpu, ^relaxed_ordering: true"), "add 'path: io'" },
        { RUN("agent: ssd, target: cpu, ordered: true, ^relaxed_ordering: true"),
          "one of the two" },
        { "components: {r: {kind: genz-requester}, m: {kind: genz-memory}}\n"
          "links: {l: {ends: [r, m]}}\nworkloads: {w: {agent: r, target: m, path: ^io}}",
          "Gen-Z has no CXL.io" },
    };

    check_mistakes(mistakes, COUNT_OF(mistakes));
}

#define EVENT(keys) RUN("agent: nic, target: cpu") "\nevents: {e: {" keys "}}"

TEST(wrong_events_are_refused)
{
    static const struct mistake mistakes[] = {
        { EVENT("do: reset, part: mem, at: ^boot"), "has booted" },
        { EVENT("do: reset, part: ^cpu"), "a CXL or PCIe device" },
        { EVENT("do: reset, part: ssd, kind: ^cxl"), "only a CXL 2.0 device" },
        { EVENT("do: reset, part: mem, kind: sleep, warning: ^false"), "always has a warning" },
        { EVENT("do: reset, part: mem, ^clear: true"), "kind: cxl" },
        { EVENT("do: poison, part: ^nic"), "a device with memory" },
        { EVENT("do: poison, part: near, address: ^4096"), "below 0x1000" },
        { EVENT("do: error, part: nic, severity: ^uncorrectable"), "only a Type 3" },
        { EVENT("do: viral, part: ^ssd"), "a host or a CXL device" },
        { EVENT("do: compute, operation: sum, buffer: ^far"), "single Type 3 device" },
        { EVENT("do: compute, operation: ^copy, buffer: big"), "add 'to'" },
        { EVENT("do: compute, operation: copy, buffer: big, to: ^small"), "no smaller" },
        { EVENT("do: compute, operation: sum, buffer: big, value: ^1"), "takes no value" },
        { EVENT("do: compute, operation: fill, buffer: big, value: ^0x10000000000000000"),
          "64 bits" },
        { EVENT("do: remap, workload: ^w"), "'ats: true'" },
        { EVENT("do: remap, workload: ^v"), "no workload is named" },
    };

    check_mistakes(mistakes, COUNT_OF(mistakes));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_device_without_cxl_cache_does_dma),
        cmocka_unit_test(only_private_dma_is_relaxed_unless_it_says_so),
        cmocka_unit_test(mistakes_are_refused),
        cmocka_unit_test(wrong_events_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, unload);
}
