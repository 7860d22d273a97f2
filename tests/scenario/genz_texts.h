/* Pieces of Gen-Z scenarios, for the tests of this folder. */
#ifndef FLITSIM_TESTS_SCENARIO_GENZ_TEXTS_H
#define FLITSIM_TESTS_SCENARIO_GENZ_TEXTS_H

#define UUID_A "aaaaaaaa-0000-4000-8000-00000000000a"
#define UUID_B "bbbbbbbb-0000-4000-8000-00000000000b"

/* Components, with further keys. */
#define REQUESTER(name, keys) name ": {kind: genz-requester, " keys "},\n"
#define MEMORY(name, keys) name ": {kind: genz-memory, " keys "},\n"
#define SWITCH(name, keys) name ": {kind: genz-switch, " keys "},\n"
#define MANAGER(name, keys) name ": {kind: genz-manager, " keys "},\n"

#define FABRIC(components, links) "components: {\n" components "}\nlinks: {" links "}\n"

/* Components 0 to 2: `cpu` and `mem` on the switch `sw`, by the links `a` and `b`. */
#define STAR_WITH(cpu_keys, mem_keys, components, links)                                      \
    FABRIC(REQUESTER("cpu", cpu_keys) MEMORY("mem", mem_keys) SWITCH("sw", "") components "", \
           "a: {ends: [cpu, sw]}, b: {ends: [mem, sw]}, " links)
#define STAR STAR_WITH("", "", "", "")

/* `cpu` and `mem` on the one link `l`. */
#define PAIR(cpu_keys, mem_keys, link_keys)                    \
    FABRIC(REQUESTER("cpu", cpu_keys) MEMORY("mem", mem_keys), \
           "l: {ends: [cpu, mem], " link_keys "}")

/* `cpu` on `s0` in subnet 0, and `mem` on `s1` in subnet 1. */
#define SUBNETS(cpu_keys, mem_keys, components, links)                         \
    FABRIC(REQUESTER("cpu", cpu_keys) MEMORY("mem", mem_keys) SWITCH("s0", "") \
               SWITCH("s1", "subnet: 1") components "",                        \
           "a: {ends: [cpu, s0]}, b: {ends: [mem, s1]}, trunk: {ends: [s0, s1]}, " links)

#define REGIONS(entries) "regions: {" entries "}\n"
#define WORKLOADS(entries) "workloads: {" entries "}\n"
#define TRAFFIC(keys) WORKLOADS("w: {agent: cpu, target: mem, " keys "}")
#define EVENT(keys) "events: {e: {" keys "}}\n"

#endif
