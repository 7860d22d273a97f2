description: One host and one DDR5 memory expander, under random reads and writes
components:
  cpu:  {kind: host}
  mem0: {kind: type3, capacity: 64GiB, media: ddr5-4800}
links:
  slot0: {ends: [cpu, mem0], lanes: 16, rate: 32GT/s}
workloads:
  load: {agent: cpu, target: mem0, pattern: random, read_share: 67%, requests: 1000000, outstanding: 256}
expect:
  - workloads.load.gb_per_s > 30
