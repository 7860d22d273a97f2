# One host saturates one expander. The cases in run.py change a few of these values.
components:
  cpu: {kind: host}
  mem0: {kind: type3, capacity: 64GiB, media: ideal}
links:
  slot0: {ends: [cpu, mem0]}
workloads:
  load:
    agent: cpu
    target: mem0
    pattern: random
    read_share: 67%
    outstanding: 256
    footprint: 1MiB
    requests: 1000000
expect:
  - checks.reads_checked > 0
