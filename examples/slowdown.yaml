description: How much slower a program runs on CXL memory than on local DRAM
# Without --trace, a pointer chase stands in for the program.
components:
  cpu:  {kind: host, cache: 8MiB, core: {clock: 3GHz, width: 4, window: 256}}
  mem0: {kind: type3, capacity: 64GiB, media: ddr5-4800}
links:
  slot0: {ends: [cpu, mem0]}
workloads:
  program: {agent: cpu, target: mem0, baseline: cpu, pattern: chase, requests: 20000}
expect:
  - workloads.program.slowdown > 0
  - workloads.program.errors == 0
