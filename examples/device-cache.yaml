description: A device's reads of host memory, from all hits in its cache to none, and uncached
# D. Das Sharma, "CXL: Coherency, Memory, and I/O Semantics on PCIe Infrastructure", gives about
# 10 ns and 150 GB/s for a device's cache, and 500 ns and 50 GB/s without one. The first three are
# illustrative, and set here to match: by `cache`, and by a controller `latency` of 300ns. The
# uncached bandwidth and the curve between come from the link. A miss takes more of the link than
# an uncached read does, for its GO and its eviction, so a cache that rarely hits gains little.
components:
  cpu: {kind: host, count: 6, media: ideal}
  nic:
    kind: type1
    count: 6
    latency: 300ns
    cache: {size: 256KiB, ways: 16, latency: 10ns, bandwidth: 150GB/s, misses: 1024}
links:
  slot: {ends: [cpu, nic]}
workloads:
  # The hit rate falls as the footprint outgrows the cache.
  hits-100: &load
    {agent: nic0, target: cpu0, footprint: 256KiB, outstanding: 24, requests: 60000, warmup: 40000}
  hits-67: &deep {<<: *load, agent: nic1, target: cpu1, footprint: 384KiB, outstanding: 768}
  hits-50:  {<<: *deep, agent: nic2, target: cpu2, footprint: 512KiB}
  hits-25:  {<<: *deep, agent: nic3, target: cpu3, footprint: 1MiB}
  uncached: {<<: *load, agent: nic4, target: cpu4, footprint: 1GiB, outstanding: 448, cached: false}
  one-read: {agent: nic5, target: cpu5, pattern: chase, requests: 1000, cached: false}
expect:
  - workloads.hits-100.read_latency_ns.mean < 11
  - workloads.hits-100.gb_per_s > 145
  - workloads.hits-100.bottleneck.kind == cache
  - workloads.hits-67.gb_per_s < workloads.hits-100.gb_per_s
  - workloads.hits-50.gb_per_s < workloads.hits-67.gb_per_s
  - workloads.hits-25.gb_per_s < workloads.hits-50.gb_per_s
  - workloads.hits-25.bottleneck.kind == link
  - workloads.uncached.gb_per_s < workloads.hits-25.gb_per_s
  - workloads.uncached.gb_per_s > 50
  - workloads.uncached.gb_per_s < 57
  - workloads.uncached.bottleneck.kind == link
  - workloads.one-read.read_latency_ns.mean > 475
  - workloads.one-read.read_latency_ns.mean < 525
