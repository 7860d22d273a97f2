# As the CXL.mem case, but a Type 1 device misses its cache on the host's memory. Each miss also
# evicts a line.
components:
  cpu: {kind: host, media: ideal}
  nic: {kind: type1, cache: 32KiB}
links:
  slot0: {ends: [cpu, nic]}
workloads:
  load:
    agent: nic
    target: cpu
    pattern: random
    read_share: 67%
    outstanding: 256
    footprint: 1MiB
    requests: 1000000
expect:
  - checks.reads_checked > 0
  - components.nic.cache.hit_rate < 0.05
