description: One region over 1, 2, 6 and 16 devices, across host bridges and switch ports
# Each device has four lanes. Bandwidth grows with the ways, until the host's two links to sixteen
# devices are full. The factor 3 is in the host's window, with two ways in each of three switches.
components:
  cpu:    {kind: host, count: 4}
  single: {kind: switch}
  triple: {kind: switch, count: 3}
  double: {kind: switch, count: 2}
  a: {kind: type3}
  b: {kind: type3, count: 2}
  c: {kind: type3, count: 6}
  d: {kind: type3, count: 16}
links:
  to-a: {ends: [cpu0, a], lanes: 4}
  up-b: {ends: [cpu1, single]}
  to-b: {ends: [single, b], lanes: 4}
  up-c: {ends: [cpu2, triple]}
  to-c: {ends: [triple, c], lanes: 4}
  up-d: {ends: [cpu3, double]}
  to-d: {ends: [double, d], lanes: 4}
regions:
  two:     {devices: b}
  six:     {devices: c, granularity: 1KiB}
  sixteen: {devices: d, granularity: 4KiB}
workloads:
  ways1: &load {agent: cpu0, target: a, read_share: 100%, outstanding: 1024, duration: 20us}
  ways2:  {<<: *load, agent: cpu1, target: two}
  ways6:  {<<: *load, agent: cpu2, target: six}
  ways16: {<<: *load, agent: cpu3, target: sixteen}
expect:
  - workloads.*.errors == 0
  - workloads.ways1.gb_per_s > 12
  - workloads.ways2.gb_per_s > 24
  - workloads.ways6.gb_per_s > 72
  - workloads.ways16.gb_per_s > 98
