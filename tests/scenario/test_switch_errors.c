/* The mistakes of scenarios with switches, logical devices, pools and moves. */
#include "scenario/loading.h"

/* Two hosts, a switch, and `parts`. */
#define WITH(parts, links)                                                               \
    "components: {a: {kind: host}, b: {kind: host}, sw: {kind: switch},\n  " parts "}\n" \
    "links: {" links "}\n"
#define UP_A "ua: {ends: [a, sw]}, "
#define UP_BOTH UP_A "ub: {ends: [b, sw]}, "
#define DOWN_M "d: {ends: [sw, m]}, "

/* Both hosts reach m. */
#define SHARED(keys) WITH("m: {kind: type3, " keys "}", UP_BOTH DOWN_M)
#define DIVIDED SHARED("logical_devices: 2")

#define AIMED(agent, target) "workloads: {w: {agent: " agent ", target: " target "}}\n"
#define EVENT(keys) "events: {e: {at: 1us, " keys "}}\n"

TEST(refuses_wrong_ports)
{
    static const struct mistake mistakes[] = {
        { WITH("", "l: {ends: [a, ^sw.left]}"), "'sw' has no part 'left'; name a port" },
        { WITH("", "l: {ends: [a, ^sw.port255]}"), "its last is port254; use a lower number" },
        { WITH("s: {kind: switch, ports: 4}", "l: {ends: [a, ^s.port4]}"),
          "its last is port3; raise its 'ports'" },
        { WITH("s: {kind: switch, ports: 2}, m: {kind: type3, count: 2}",
               "u: {ends: [a, s]}, ^d: {ends: [s, m]}"),
          "with 'd1', 's' has more links than its 2 ports; raise its 'ports'" },
        { WITH("m: {kind: type3, count: 255}", UP_A "^" DOWN_M), "the FM API can name no more" },
        { WITH("", "k: {ends: [a, sw.port3]}, ^l: {ends: [b, sw.port3]}"),
          "'k' and 'l' both take sw.port3" },
    };

    check_mistakes(mistakes, COUNT_OF(mistakes));
}

TEST(refuses_wrong_links)
{
    static const struct mistake mistakes[] = {
        { WITH("", "l: {ends: ^[sw, a]}"), "the host's side comes first; write [a, sw]" },
        { WITH("m: {kind: type3, logical_devices: 2}", "l: {ends: [^a, m]}"),
          "only a switch can tell apart" },
        { WITH("m: {kind: type3, logical_devices: 2}", UP_A "l: {ends: [sw, m], l1_after: ^1us}"),
          "a host sets 'l1_after'" },
        { WITH("m: {kind: type3, logical_devices: 2}", UP_A "l: {ends: [sw, m], io_weight: ^2}"),
          "a host sets 'io_weight'" },
        { WITH("old: {kind: host, version: 1.1}", "l: {ends: [^old, sw]}"),
          "'old' is a CXL 1.1 host" },
        { WITH("m: {kind: type3}", "^" DOWN_M), "no host is above 'sw'" },
        { WITH("t: {kind: switch}", UP_A "^k: {ends: [sw, t]}, l: {ends: [t, sw]}"),
          "the switches above 'sw' form a loop" },
    };

    check_mistakes(mistakes, COUNT_OF(mistakes));
}

TEST(refuses_what_one_hierarchy_cannot_hold)
{
    static const struct mistake mistakes[] = {
        { WITH("^m: {kind: pcie, count: 129}", UP_A DOWN_M),
          "with 'm128', 'a' has over 128 devices on one link to 'sw'" },
        { WITH("t: {kind: switch, count: 127}", "^" UP_A "d: {ends: [sw, t]}"),
          "below 'ua' need over 255 buses" },
        { WITH("^m: {kind: type3, count: 33}", UP_A DOWN_M),
          "with 'm32', 'a' needs over 32 decoders in 'sw'" },
        { WITH("m: {kind: type1, count: 2}", UP_A "^" DOWN_M),
          "'m0' and 'm1' are both below the link 'ua'" },
        { WITH("t: {kind: switch}, g: {kind: type2}",
               UP_A "k: {ends: [sw, t]}, ^l: {ends: [t, g]}"),
          "'g' is a Type 2 device behind cascaded switches" },
    };

    check_mistakes(mistakes, COUNT_OF(mistakes));
}

TEST(refuses_regions_that_switches_cannot_decode)
{
    static const struct mistake mistakes[] = {
        { SHARED("count: 3") "regions: {^r: {devices: m}}\n" AIMED("a", "r"),
          "'sw' would spread 'r' over 3 ports" },
        { SHARED("count: 16") "regions: {^r: {devices: m}}\n" AIMED("a", "r"),
          "'sw' would spread 'r' over 16 ports" },
        { WITH("m: {kind: type3, count: 8}", UP_A
               "u2: {ends: [a, sw]}, " DOWN_M) "regions: {^r: {devices: m, granularity: 16KiB}}",
          "lower its 'granularity' to 8KiB" },
        { WITH("m: {kind: type3, count: 2}, n: {kind: type3}",
               UP_A DOWN_M "l: {ends: [a, n]}") "regions: {^r: {devices: [m, n]}}",
          "the links of 'a' lead to unequal numbers of the devices of 'r'" },
        { WITH("m: {kind: type3}, n: {kind: type3}",
               UP_A DOWN_M "l: {ends: [b, n]}") "regions: {^r: {devices: [m, n]}}",
          "'b' cannot reach 'm', which is plugged into 'sw'" },
        { SHARED("count: 2, version: 1.1") "regions: {^r: {devices: m}}", "no HDM decoder" },
        { SHARED("count: 2, logical_devices: 2") "regions: {r: {devices: [m0.ld0, ^m1]}}",
          "'m1' is divided into logical devices; name one, as in m1.ld0" },
        { DIVIDED "regions: {r: {devices: [m.ld0, ^m.ld0]}}", "'m.ld0' is listed twice" },
    };

    check_mistakes(mistakes, COUNT_OF(mistakes));
}

TEST(refuses_wrong_logical_devices)
{
    static const struct mistake mistakes[] = {
        { SHARED("logical_devices: ^17"), "16" },
        { SHARED("logical_devices: ^[1GiB]"), "cannot have 1 logical devices; list 2 to 16" },
        { SHARED("logical_devices: ^[1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1, 2, 3, 4, 5, 6, 7]"),
          "cannot have 17 logical devices" },
        { SHARED("logical_devices: [1GiB, ^300MiB]"), "256MiB" },
        { SHARED("logical_devices: [1GiB, ^[1GiB]]"), "logical_devices" },
        { SHARED("capacity: 1GiB, logical_devices: ^[1GiB, 256MiB]"), "these add up to 1280MiB" },
        { SHARED("capacity: 1GiB, logical_devices: ^8"), "raise 'capacity' to 2GiB" },
        { SHARED("version: 1.1, logical_devices: ^2"), "cannot have 'version: 1.1'" },
        { SHARED("protocols: [io], logical_devices: ^2"), "cannot have 'protocols' without mem" },
        { SHARED("capacity: 1GiB, persistent: 1GiB, image: f, logical_devices: ^2"),
          "cannot have an 'image'" },
        { SHARED("poisoned: [0], logical_devices: ^2"), "cannot have 'poisoned' lines" },
        { SHARED("persistent: 1GiB, logical_devices: ^2"), "a part that is 'persistent'" },
        { "components: {^m: {kind: type3, count: 4000, logical_devices: 16}}",
          "with logical devices, there are over 65536 components" },
        { DIVIDED AIMED("a", "^m"), "'m' is divided into logical devices" },
        { DIVIDED AIMED("a", "^m.ld2"), "no part 'ld2'; name one from m.ld0 to m.ld1" },
        { SHARED("") AIMED("a", "^m.ld0"), "'m' has no logical devices" },
        { WITH("m: {kind: type3, logical_devices: 2}", UP_A) AIMED("a", "^m.ld0"),
          "not plugged in; add a link with ends: [SWITCH, m]" },
    };

    check_mistakes(mistakes, COUNT_OF(mistakes));
}

TEST(refuses_wrong_qos)
{
    static const struct mistake mistakes[] = {
        { SHARED("qos: {shares: ^[50%, 50%]}"), "'shares' are of logical devices" },
        { SHARED("qos: {limits: ^[none]}"), "'limits' are of logical devices" },
        { SHARED("logical_devices: 3, qos: {shares: ^[50%, 50%]}"),
          "'m' has 3 logical devices; list as many shares" },
        { SHARED("logical_devices: 2, qos: {limits: ^1GB/s}"), "list as many limits" },
        { SHARED("logical_devices: 2, qos: {shares: ^[60%, 50%]}"), "more than 100%" },
        { SHARED("logical_devices: 2, qos: {limits: [none, ^1kB/s]}"), "1MB/s" },
        { SHARED("logical_devices: 2, qos: {limits: [none, ^{a: 1}]}"), "limits" },
        { SHARED("version: 1.1, qos: ^true"), "a CXL 1.1 device reports no load" },
        { SHARED("qos: ^{optimal: 129}"), "must rise in this order" },
        { SHARED("qos: ^{severe: 127}"), "must rise in this order" },
    };

    check_mistakes(mistakes, COUNT_OF(mistakes));
}

#define POOL(keys) "pools: {p: {" keys "}}\n"

TEST(refuses_wrong_pools)
{
    static const struct mistake mistakes[] = {
        { DIVIDED POOL("hosts: [a, ^sw], devices: m"), "'sw' is a switch; name a host" },
        { DIVIDED POOL("hosts: ^[], devices: m"), "'hosts' is empty" },
        { DIVIDED POOL("hosts: a, devices: ^b"), "name a CXL or PCIe device" },
        { DIVIDED POOL("hosts: a, devices: m, ways: ^3"), "1, 2, 4" },
        { DIVIDED "pools: {^p: {hosts: a, devices: [m, m.ld1]}}", "'m.ld1' is in a pool already" },
        { DIVIDED "regions: {r: {devices: m.ld0}}\npools: {^p: {hosts: a, devices: m}}",
          "'m.ld0' is in a region already" },
        { SHARED("") "pools: {^p: {hosts: [a, b], devices: m}}",
          "'p' has 2 hosts on 'sw', but only 1 devices there" },
        { WITH("m: {kind: type3}", UP_A DOWN_M) "pools: {^p: {hosts: b, devices: m}}",
          "no host of 'p' reaches 'm'" },
        { WITH("m: {kind: type3}", "l: {ends: [a, m]}") POOL("hosts: a, devices: ^m"),
          "'m' is not behind a switch" },
        { DIVIDED POOL("hosts: a, devices: m") AIMED("b", "^p"),
          "'b' has no memory in the pool 'p'" },
        { DIVIDED POOL("hosts: a, devices: m") AIMED("a", "^m.ld0"),
          "'m.ld0' is interleaved in the pool 'p'" },
        { DIVIDED POOL("hosts: a, devices: m") "buffers: {f: {in: ^p}}",
          "each host has its own share of the pool 'p'" },
    };

    check_mistakes(mistakes, COUNT_OF(mistakes));
}

TEST(refuses_wrong_moves)
{
    static const struct mistake mistakes[] = {
        { WITH("m: {kind: type3}", UP_A DOWN_M) AIMED("b", "^m"),
          "'b' cannot reach 'm', which is plugged into 'sw'; name another, or add a link" },
        { SHARED("") "workloads: {v: {agent: a, target: m}, w: {agent: b, target: ^m}}",
          "'m' belongs to 'a', and only one host can have it at a time" },
        { WITH("m: {kind: type3}", "l: {ends: [a, m]}") EVENT("do: unbind, part: ^m"),
          "'m' is not behind a switch; put one between" },
        { WITH("m: {kind: type3}", UP_A) EVENT("do: unbind, part: ^m"), "'m' is not plugged in" },
        { WITH("m: {kind: type1}", UP_A DOWN_M) EVENT("do: unbind, part: ^m"),
          "name a type3 device, a logical device or a region" },
        { DIVIDED EVENT("do: bind, part: ^m, to: a"), "'m' is divided into logical devices" },
        { DIVIDED EVENT("do: bind, part: m.ld0, to: ^sw"), "'sw' is a switch; name a host" },
        { WITH("m: {kind: type3}", UP_A DOWN_M) EVENT("do: bind, part: m, to: ^b"),
          "'b' cannot reach 'm'" },
        { SHARED("") AIMED("m", "a") EVENT("do: unbind, part: ^m"), "'m' is the agent of 'w'" },
        { SHARED("capacity: 1GiB, persistent: 1GiB, image: f") AIMED("a", "m")
              EVENT("do: bind, part: m, to: ^b"),
          "'m' would be cleared for 'b', and its image with it" },
        { SHARED("") AIMED("a", "m") EVENT("do: reset, part: m, kind: ^sleep"),
          "cannot be sent to sleep alone" },
    };

    check_mistakes(mistakes, COUNT_OF(mistakes));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(refuses_wrong_ports),
        cmocka_unit_test(refuses_wrong_links),
        cmocka_unit_test(refuses_what_one_hierarchy_cannot_hold),
        cmocka_unit_test(refuses_regions_that_switches_cannot_decode),
        cmocka_unit_test(refuses_wrong_logical_devices),
        cmocka_unit_test(refuses_wrong_qos),
        cmocka_unit_test(refuses_wrong_pools),
        cmocka_unit_test(refuses_wrong_moves),
    };

    return cmocka_run_group_tests(tests, NULL, unload);
}
