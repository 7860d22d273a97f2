description: Two devices ask for one line at once, and a snoop follows a GO-S in flight
# Figure 4 of D. Das Sharma, "CXL: Coherency, Memory, and I/O Semantics on PCIe Infrastructure".
# The Home agent gets C's RdShared first, and B's RdOwn waits for it. The SnpInv then leaves right
# behind C's GO-S, and may not pass it. To see B in E while C is in S, add
#   --set components.C.flaws=snoop-passes-go
components:
  cpu: {kind: host}
  B:   {kind: type1}
  C:   {kind: type1}
links:
  slot-b: {ends: [cpu, B]}
  slot-c: {ends: [cpu, C]}
buffers:
  line: {in: cpu, size: 64B}
workloads:
  share:
    agent: C
    script: [load line via RdShared expect 0, delay 2us, load line expect 7]
  own:
    agent: B
    start: 10ns
    script: [load line via RdOwn expect 0, delay 1us, store line 7]
expect:
  - components.cpu.home.conflicts == 1
  - components.cpu.home.needless_snoops == 0  # the snoop found C in S, so the GO-S came first
  - components.C.cache.snoops == 1
  - components.C.cache.misses == 2            # and took the line away
  - components.B.cache.hits == 1              # B stores in E without asking
  - workloads.own.read_stages_ns.snoops > 50
