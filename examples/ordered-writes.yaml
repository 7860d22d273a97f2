description: A device's ordered writes pipeline behind its reads, if it prefetches their ownership
components:
  cpu: {kind: host, count: 2}
  nic: {kind: type1, count: 2}
links:
  slot: {ends: [cpu, nic]}
workloads:
  prefetch: &load
    {agent: nic0, target: cpu0, read_share: 50%, ordered: true, outstanding: 32, requests: 5000}
  no-prefetch: {<<: *load, agent: nic1, target: cpu1, ownership_prefetch: false}
expect:
  - workloads.prefetch.gb_per_s > 7
  - workloads.prefetch.write_latency_ns.p50 < 300  # about one miss
  - workloads.no-prefetch.gb_per_s < 1
  - workloads.no-prefetch.bottleneck.kind == store-order
