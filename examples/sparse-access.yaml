description: Bulk DMA against caching, for a device that needs all of a table, or little of it
# DMA copies the whole 4 MiB table, whatever is needed of it. A cache fetches only the lines that
# are used, but each with a request and a GO of its own, and later an eviction.
components:
  cpu:   {kind: host, count: 4, media: ideal}
  accel: {kind: type1, count: 4}
links:
  slot: {ends: [cpu, accel]}
workloads:
  dma: &table
    agent: accel0
    target: cpu0
    path: io
    pattern: sequential
    footprint: 4MiB
    requests: 65536
    outstanding: 512
  cache-all: &cached {<<: *table, agent: accel1, target: cpu1, path: auto}
  cache-25:  {<<: *cached, agent: accel2, target: cpu2, pattern: random, requests: 16384}
  cache-2:   {<<: *cached, agent: accel3, target: cpu3, pattern: random, requests: 1311}
expect:
  - workloads.dma.run_time_ns < workloads.cache-all.run_time_ns
  - workloads.dma.run_time_ns > workloads.cache-25.run_time_ns
  - workloads.dma.run_time_ns > 70000
  - workloads.cache-2.run_time_ns < 2500
