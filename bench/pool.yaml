# Eight hosts share eight devices through one switch. Each host interleaves over a logical device of
# each. The case of 64 in run.py changes the counts; a host still has eight.
components:
  cpu: {kind: host, count: 8}
  sw:  {kind: switch}
  mem: {kind: type3, count: 8, capacity: 64GiB, media: ideal, logical_devices: 8}
links:
  up:   {ends: [cpu, sw]}
  down: {ends: [sw, mem]}
pools:
  rack: {hosts: cpu, devices: mem, ways: 8}
workloads:
  load:
    agent: cpu
    target: rack
    pattern: random
    read_share: 67%
    outstanding: 384 # enough to fill its link
    footprint: 1MiB
    requests: 100000
expect:
  - checks.reads_checked > 0
