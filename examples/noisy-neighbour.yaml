description: A host's tail latency beside a neighbour that floods their device, with and without QoS
components:
  victim: {kind: host, count: 2}
  noisy:  {kind: host, count: 2}
  sw:     {kind: switch, count: 2}
  plain:  {kind: type3, logical_devices: 2}
  fair:   {kind: type3, logical_devices: 2, qos: true}
links:
  victim-up: {ends: [victim, sw]}
  noisy-up:  {ends: [noisy, sw]}
  to-plain:  {ends: [sw0, plain]}
  to-fair:   {ends: [sw1, fair]}
workloads:
  unprotected: &light {agent: victim0, target: plain.ld0, read_share: 100%, outstanding: 4, duration: 100us}
  flood: &heavy {agent: noisy0, target: plain.ld1, read_share: 67%, outstanding: 1024, duration: 100us}
  protected: {<<: *light, agent: victim1, target: fair.ld0}
  throttled: {<<: *heavy, agent: noisy1, target: fair.ld1}
expect:
  - workloads.*.errors == 0
  - workloads.unprotected.read_latency_ns.p99 > 1800
  - workloads.protected.read_latency_ns.p99 < 1000
  - workloads.throttled.gb_per_s > 30
  - components.victim1.throttled == 0
  - components.noisy1.throttled > 0
