/* Each mistake in a Gen-Z scenario gets its place, its cause and a remedy. */
#include "scenario/genz_texts.h"
#include "scenario/loading.h"

#define ALONE(component) FABRIC(component, "")
#define WITH_CXL(links) STAR_WITH("", "", "h: {kind: host}, t: {kind: type3},\n", links)
#define EIGHT_SLOTS "none, none, none, none, none, none, none, none"

TEST(refuses_wrong_cids)
{
    static const struct mistake mistakes[] = {
        { STAR_WITH("cid: 7", "cid: [6, ^0x7]", "", ""),
          "CID 0x7 is used twice in subnet 0, by 'cpu' and by 'mem'" },
        { ALONE(MEMORY("m", "cid: [5, ^5]")), "CID 5 is used twice in this list" },
        { ALONE(MEMORY("m", "cid: ^'0001:00a'")), "is written as a GCID" },
        { STAR_WITH("", "", MEMORY("m", "count: 2, cid: ^9"), "c: {ends: [m, sw]}"),
          "by 'm0' and by 'm1'" },
        { ALONE(MEMORY("m", "cid: ^4096")), "'cid' cannot be 4096; use at most 4095" },
        { ALONE(MEMORY("m", "cid: [1, 2, 3, 4, ^5]")), "at most 4 CIDs" },
        { ALONE(MEMORY("m", "cid_count: ^5")), "use at most 4" },
        { ALONE(MEMORY("m", "cid: [1, 2], cid_count: ^1")), "'cid' lists 2 CIDs" },
        { ALONE(MEMORY("m", "subnet: ^65536")), "use at most 65535" },
    };

    check_mistakes(mistakes, COUNT_OF(mistakes));
}

/* 1,020 memories with four CIDs each and 15 leaves, and a root with as many as `root_keys` say. */
#define FULL_SUBNET(root_name, root_keys)                                       \
    FABRIC(MEMORY("m", "count: 1020, cid_count: 4") SWITCH("leaf", "count: 15") \
               SWITCH(root_name, root_keys),                                    \
           "a: {ends: [m, leaf]}, b: {ends: [leaf, root]}")

TEST(a_subnet_has_4096_cids_and_no_more)
{
    static const struct mistake mistake = { FULL_SUBNET("^root", "cid_count: 2"),
                                            "subnet 0 needs more than the 4096 CIDs" };

    assert_int_equal(LOAD(FULL_SUBNET("root", "cid_count: 1"))->component_count, 1036);
    check_mistakes(&mistake, 1);
}

TEST(refuses_wrong_uuids)
{
    static const struct mistake mistakes[] = {
        { ALONE(MEMORY("m", "uuid: ^aaaaaaaa-0000-4000-8000-00000000000")), "is no UUID" },
        { ALONE(MEMORY("m", "fru: ^aaaaaaaa-0000-4000-8000-00000000000g")), "is no UUID" },
        { ALONE(MEMORY("m", "z_uuid: ^aaaaaaaa00004000800000000000000a")), "is no UUID" },
        { ALONE(MEMORY("m", "services: [^none]")), "is no UUID" },
        { ALONE(MEMORY("m", "uuid: ^00000000-0000-0000-0000-000000000000")), "stands for none" },
        { ALONE(MEMORY("m", "services: [" UUID_A ", ^" UUID_A "]")), "twice" },
        { ALONE(MEMORY("m", "vendor_classes: [" UUID_A
                            ", none, ^AAAAAAAA-0000-4000-8000-00000000000A]")),
          "twice" },
        { ALONE(MEMORY("m", "vendor_classes: [" EIGHT_SLOTS ", ^" UUID_A "]")),
          "at most 8 vendor classes" },
    };

    check_mistakes(mistakes, COUNT_OF(mistakes));
}

TEST(refuses_wrong_components)
{
    static const struct mistake mistakes[] = {
        { ALONE(MEMORY("m", "^tags: 4")),
          "'tags' is a key of a genz-requester, not of a genz-memory" },
        { ALONE(MEMORY("m", "akeys: [1, ^64]")), "use at most 63" },
        { ALONE(MEMORY("m", "uert: ^1500us")), "use a multiple of 1ms" },
        { ALONE(MEMORY("m", "unreported: [^new-pear]")), "did you mean 'new-peer'?" },
        { ALONE(MEMORY("m", "capacity: 4KiB, poisoned: [^4096]")), "is outside 'm'" },
        { ALONE(MEMORY("m", "rnr_interval: 11us, screen_timeout: ^100us")),
          "raise 'screen_timeout' above 100us" },
        { ALONE(REQUESTER("r", "timeout: ^65536us")), "use at most 65535us" },
        { ALONE(REQUESTER("r", "tags: ^4097")), "use at most 4096" },
        { ALONE(SWITCH("s", "ports: ^257")), "use at most 256" },
        { ALONE(MANAGER("f", "role: ^boss")),
          "use primary, fabric, secondary, error or mechanical" },
        { ALONE(REQUESTER("^r", "count: 257, capacity: 4PiB")), "over 1024PiB of Gen-Z memory" },
    };

    check_mistakes(mistakes, COUNT_OF(mistakes));
}

TEST(refuses_wrong_links)
{
    static const struct mistake mistakes[] = {
        { STAR_WITH("", "", "", "c: {ends: [cpu, ^sw], opclass: p2p-core}"),
          "'sw' is a genz-switch, and cannot be on a point-to-point link" },
        { STAR_WITH("", "", MANAGER("fm", ""), "c: {ends: [^fm, mem], opclass: p2p-coherency}"),
          "'fm' is a genz-manager, and cannot be on a point-to-point link" },
        { PAIR("", "", "opclass: ^p2p-vendor"), "no vendor class in common" },
        { PAIR("p2p_vendor_class: " UUID_A, "p2p_vendor_class: " UUID_B, "opclass: ^p2p-vendor"),
          "no vendor class in common" },
        { WITH_CXL("c: {ends: [h, ^mem]}"), "no link joins CXL to Gen-Z" },
        { WITH_CXL("c: {ends: [sw, ^t]}"), "no link joins CXL to Gen-Z" },
        { WITH_CXL("c: {ends: [h, t], ^opclass: p2p-core}"), "a key of a Gen-Z link" },
        { WITH_CXL("c: {ends: [^h.port0, t]}"), "the ports of 'h' have no names" },
        { STAR_WITH("", "", "", "c: {ends: [sw.port0, ^sw.port1]}"), "'sw' is linked to itself" },
        { FABRIC(SWITCH("s", "count: 2"), "c: {ends: [s, ^s]}"), "'s0' is linked to itself" },
        { PAIR("", "", "^retry_buffer: 30"), "not of a Gen-Z link" },
        { PAIR("", "", "virtual_channels: ^6"), "a power of two" },
    };

    check_mistakes(mistakes, COUNT_OF(mistakes));
}

#define PORTS(switch_keys, count, links) \
    FABRIC(SWITCH("s", switch_keys) MEMORY("m", "count: " count), links)

TEST(refuses_wrong_ports)
{
    static const struct mistake mistakes[] = {
        { PORTS("", "2", "a: {ends: [m0, s.port1]}, b: {ends: [m1, ^s.port1]}"),
          "s.port1 is on the link 'a' already" },
        { PORTS("", "2", "l: {ends: [m, ^s.port0]}"), "s.port0 is on the link 'l0' already" },
        { PORTS("ports: 2", "1", "l: {ends: [m, ^s.port2]}"), "its last is port1" },
        { PORTS("ports: 2", "3", "l: {ends: [m, ^s]}"), "'s' has no port left for 'l2'" },
        { PORTS("", "1", "l: {ends: [m, ^s.port256]}"), "use at most port255" },
        { PORTS("", "257", "l: {ends: [m, ^s]}"), "with 'l256', 's' has over 256 links" },
        { PORTS("", "1", "l: {ends: [m, ^s.2]}"), "as in s.port0" },
    };

    check_mistakes(mistakes, COUNT_OF(mistakes));
}

TEST(refuses_wrong_subnets)
{
    static const struct mistake mistakes[] = {
        { SUBNETS("", "", SWITCH("s2", "subnet: ^0"), "c: {ends: [s1, s2]}"),
          "subnet 0 is in pieces" },
        /* The requester joins the pieces, but does not relay. */
        { SUBNETS("", "", SWITCH("^s2", ""), "c: {ends: [s1, s2]}, d: {ends: [cpu, s2]}"),
          "subnet 0 is in pieces" },
        { SUBNETS("", "", MEMORY("m", "subnet: 0"), "^c: {ends: [s1, m]}"),
          "joins 'm' in subnet 0 to 's1' in subnet 1" },
        { SUBNETS("", "", "", "^c: {ends: [cpu, s1]}"), "only two switches can join subnets" },
        { SUBNETS("", "multi_subnet: false", "", "") "workloads: {w: {agent: cpu, target: ^mem}}",
          "'mem' works only inside its own" },
        { SUBNETS("multi_subnet: false", "", MANAGER("fm", ""),
                  "c: {ends: [fm, s0]}") "workloads: {w: {agent: cpu, target: ^mem}}",
          "'cpu' works only inside its own" },
        { SUBNETS("multi_subnet: ^false", "", "", ""),
          "'cpu' manages a fabric of several subnets" },
        { SUBNETS("", "", SWITCH("s2", "multi_subnet: ^false"), "c: {ends: [s0, s2]}"),
          "'s2' relays in a fabric of several subnets" },
    };

    check_mistakes(mistakes, COUNT_OF(mistakes));
}

TEST(refuses_managers_that_cannot_manage)
{
    static const struct mistake mistakes[] = {
        { STAR_WITH("", "", MANAGER("f", "role: error") MANAGER("g", "role: ^Error"),
                    "c: {ends: [f, sw]}, d: {ends: [g, sw]}"),
          "'f' is the error manager of this fabric already" },
        { STAR_WITH("", "", MANAGER("^f", "count: 3"), "c: {ends: [f, sw]}"),
          "'f1' is the secondary manager of this fabric already; give 'f2' another" },
        { STAR_WITH("in_band: ^false", "", "", ""), "or add a genz-manager" },
        { STAR_WITH("", "", MEMORY("^far", ""), "c: {ends: [mem, far]}"),
          "the manager in 'cpu' cannot reach 'far'" },
        { STAR_WITH("", "", SWITCH("^far", ""), "c: {ends: [mem, far]}"),
          "the manager in 'cpu' cannot reach 'far'" },
    };

    check_mistakes(mistakes, COUNT_OF(mistakes));
}

#define AIMED(agent, target) "workloads: {w: {agent: " agent ", target: " target "}}"

TEST(refuses_memory_out_of_reach)
{
    static const struct mistake mistakes[] = {
        { STAR_WITH("", "", REQUESTER("r", ""), "") AIMED("r", "^mem"), "'r' cannot reach 'mem'" },
        /* Both are on the manager, which does not relay. */
        { FABRIC(REQUESTER("r", "") MEMORY("m", "") MANAGER("f", ""),
                 "a: {ends: [r, f]}, b: {ends: [m, f]}") AIMED("r", "^m"),
          "'r' cannot reach 'm'" },
        { STAR_WITH("", "", MEMORY("m", ""), "") AIMED("cpu", "^m"), "'m' is not plugged in" },
        { STAR_WITH("", "", REQUESTER("r", ""), "c: {ends: [r, sw]}") AIMED("cpu", "^r"),
          "which answers no requests" },
        { STAR AIMED("cpu", "^sw"), "name a part that has memory" },
        { STAR AIMED("^mem", "mem"), "or a genz-requester as the agent" },
        { STAR AIMED("^cpu.core0", "mem"), "name a host before the dot" },
        { WITH_CXL("") AIMED("h", "^mem"), "nothing joins CXL to Gen-Z" },
        { WITH_CXL("") AIMED("cpu", "{mem: 50%, ^h: rest}"), "nothing joins CXL to Gen-Z" },
        { WITH_CXL("c: {ends: [h, t]}") "regions: {r: {devices: [t, ^mem]}}",
          "make a region for each fabric" },
    };

    check_mistakes(mistakes, COUNT_OF(mistakes));
}

TEST(refuses_what_needs_coherence)
{
    static const struct mistake mistakes[] = {
        { STAR "buffers: {b: {in: ^mem}}", "a buffer needs coherence" },
        { STAR "buffers: {b: {in: ^cpu}}", "a buffer needs coherence" },
        { WITH_CXL("") "buffers: {b: {in: h}}\n" AIMED("cpu", "^b"), "nothing joins CXL to Gen-Z" },
        { STAR TRAFFIC("^script: [load 0]"), "'script' needs a coherent cache" },
        { STAR TRAFFIC("^read_request: RdOwn"), "needs a coherent cache" },
        { STAR TRAFFIC("^write_request: MemWr"), "needs a coherent cache" },
        { STAR TRAFFIC("^ordered: true"), "needs a coherent cache" },
        { STAR TRAFFIC("pattern: ^counter"), "'pattern: counter' shares memory" },
    };

    check_mistakes(mistakes, COUNT_OF(mistakes));
}

TEST(refuses_a_vendor_class_that_cannot_be_sent)
{
    static const struct mistake mistakes[] = {
        { PAIR("vendor_classes: " UUID_B, "vendor_classes: " UUID_A, "")
              TRAFFIC("vendor_class: ^" UUID_A),
          "'cpu' lacks the vendor class " UUID_A },
        { PAIR("vendor_classes: " UUID_A, "", "") TRAFFIC("cached: true, vendor_class: ^" UUID_A),
          "does not go with 'cached'" },
        { PAIR("vendor_classes: " UUID_A, "", "opclass: p2p-core")
              TRAFFIC("vendor_class: ^" UUID_A),
          "carries only its own class" },
        { SYSTEM TRAFFIC("vendor_class: ^" UUID_A), "only Gen-Z has vendor classes" },
    };

    check_mistakes(mistakes, COUNT_OF(mistakes));
}

#define CONVENTIONS(keys) STAR "genz: {" keys "}"

TEST(refuses_wrong_conventions)
{
    static const struct mistake mistakes[] = {
        { CONVENTIONS("rnr_intervals: ^[0, 1us]"), "takes 8 values" },
        { CONVENTIONS("rnr_intervals: [0, 1us, 2us, ^2us, 4us, 5us, 6us, 7us]"), "must rise" },
        { CONVENTIONS("rnr_intervals: [0, 1us, 2us, 3us, 4us, 5us, 6us, ^101us]"),
          "at most 100us" },
        { CONVENTIONS("fps_codes: [0, 1, ^4]"), "use at most 3" },
        { CONVENTIONS("fps_codes: [0, 1, ^1]"), "lists 1 twice" },
        { CONVENTIONS("validation_order: [form, akey, ^form, support]"), "lists form twice" },
        { CONVENTIONS("reason_classes: ^[rar]"), "takes a map" },
        { CONVENTIONS("reason_classes: {^0x40: no-error}"), "use at most 0x3F" },
        { CONVENTIONS("reason_classes: {^poison-detectd: no-error}"), "'poison-detected'?" },
        { CONVENTIONS("reason_classes: {^0: transient-error}"), "no request could succeed" },
        { CONVENTIONS("reason_classes: {^rnr-epoch-1: no-error}"), "never executed" },
        { CONVENTIONS("event_levels: {^256: critical}"), "use at most 0xFF" },
        { CONVENTIONS("event_levels: {new-peer: ^urgent}"), "use critical, serious" },
        { CONVENTIONS("unbound_label_reason: ^no-error"), "refuses nothing" },
        { CONVENTIONS("foreign_manager_reason: ^0x0A"), "refuses nothing" },
        { CONVENTIONS("event_retransmissions: ^33"), "use at most 32" },
    };

    check_mistakes(mistakes, COUNT_OF(mistakes));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(refuses_wrong_cids),
        cmocka_unit_test(a_subnet_has_4096_cids_and_no_more),
        cmocka_unit_test(refuses_wrong_uuids),
        cmocka_unit_test(refuses_wrong_components),
        cmocka_unit_test(refuses_wrong_links),
        cmocka_unit_test(refuses_wrong_ports),
        cmocka_unit_test(refuses_wrong_subnets),
        cmocka_unit_test(refuses_managers_that_cannot_manage),
        cmocka_unit_test(refuses_memory_out_of_reach),
        cmocka_unit_test(refuses_what_needs_coherence),
        cmocka_unit_test(refuses_a_vendor_class_that_cannot_be_sent),
        cmocka_unit_test(refuses_wrong_conventions),
    };

    return cmocka_run_group_tests(tests, NULL, unload);
}
