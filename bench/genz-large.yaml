# One subnet of 4,037 components on switches of 64 ports. Each leaf has 62 ends and two uplinks, and
# each requester uses a memory on the other side.
components:
  fm:    {kind: genz-manager}
  near:  {kind: genz-switch, ports: 64, count: 32}
  left:  {kind: genz-switch, ports: 64, count: 2}
  right: {kind: genz-switch, ports: 64, count: 2}
  far:   {kind: genz-switch, ports: 64, count: 32}
  cpu:   {kind: genz-requester, count: 1984}
  mem:   {kind: genz-memory, count: 1984}
links:
  home:     {ends: [fm, left]}
  up:       {ends: [cpu, near]}
  near-way: {ends: [near, left], pairing: all}
  trunk:    {ends: [left, right], pairing: all, lanes: 256}
  far-way:  {ends: [far, right], pairing: all}
  down:     {ends: [mem, far]}
workloads:
  load: {agent: cpu, target: mem, read_share: 50%, footprint: 4KiB, requests: 500, outstanding: 4}
expect:
  - genz.discovered == 4037
  - genz.subnets == 1
  - workloads.*.errors == 0
  - checks.reads_checked > 400000
