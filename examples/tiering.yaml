description: Pages spread over local DRAM and CXL memory give more bandwidth than DRAM alone
components:
  cpu:  {kind: host, media: ddr5-4800}
  mem0: {kind: type3, media: ddr5-4800}
links:
  slot0: {ends: [cpu, mem0], lanes: 8}
workloads:
  tiered:
    agent: cpu
    target: {mem0: 33%, cpu: rest}
    baseline: cpu
    read_share: 67%
    outstanding: 512
    requests: 400000
expect:
  - workloads.tiered.gb_per_s > workloads.tiered.baseline.gb_per_s
  - workloads.tiered.slowdown < 0.8
