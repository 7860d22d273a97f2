description: A core and a device use their own bytes of the same lines, beside two that keep apart
components:
  cpu: {kind: host, cores: 2}
  nic: {kind: type1, count: 2}
links:
  slot: {ends: [cpu, nic]}
buffers:
  both:     {in: cpu, size: 256B}
  for-core: {in: cpu, size: 256B}
  for-nic:  {in: cpu, size: 256B}
workloads:
  core-shared: &load
    {agent: cpu.core0, target: both, pattern: false-sharing, outstanding: 1, duration: 200us}
  nic-shared: {<<: *load, agent: nic0}
  core-apart: {<<: *load, agent: cpu.core1, target: for-core}
  nic-apart:  {<<: *load, agent: nic1, target: for-nic}
expect:
  - workloads.core-apart.write_latency_ns.mean < 11
  - workloads.nic-apart.write_latency_ns.mean < 11
  - workloads.core-shared.write_latency_ns.mean > 40
  - workloads.nic-shared.write_latency_ns.mean > 40
  - workloads.nic-shared.bottleneck.kind == snoops
  - components.nic0.cache.snoops > 300
  - components.nic1.cache.snoops == 0
