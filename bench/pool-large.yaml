# 256 hosts and 1,024 devices of 1 TiB, in eight pools. Each host then reads a few lines.
components:
  cpu: {kind: host, count: 256}
  sw:  {kind: switch, count: 8}
  mem: {kind: type3, count: 1024, capacity: 1TiB}
links:
  up:   {ends: [cpu, sw]}
  down: {ends: [sw, mem]}
pools:
  racks: {hosts: cpu, devices: mem}
workloads:
  load: {agent: cpu, target: racks, pattern: random, read_share: 100%, requests: 16}
expect:
  - checks.reads_checked >= 256
