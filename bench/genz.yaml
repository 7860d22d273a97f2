# The traffic of expander.yaml, from a Gen-Z requester to a memory on its own link.
components:
  cpu: {kind: genz-requester}
  mem: {kind: genz-memory, media: ideal}
links:
  cable: {ends: [cpu, mem]}
workloads:
  load:
    agent: cpu
    target: mem
    pattern: random
    read_share: 67%
    outstanding: 256
    footprint: 1MiB
    requests: 1000000
expect:
  - checks.reads_checked > 0
