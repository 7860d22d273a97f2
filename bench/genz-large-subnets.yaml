# Four subnets of 1,009 components on switches of 64 ports, and a manager. Each requester uses a
# memory in the next subnet.
components:
  fm: {kind: genz-manager}
  a-hub:  {kind: genz-switch, ports: 64, subnet: 0}
  a-leaf: {kind: genz-switch, ports: 64, subnet: 0, count: 16}
  a-cpu:  {kind: genz-requester, count: 496}
  a-mem:  {kind: genz-memory, count: 496}
  b-hub:  {kind: genz-switch, ports: 64, subnet: 1}
  b-leaf: {kind: genz-switch, ports: 64, subnet: 1, count: 16}
  b-cpu:  {kind: genz-requester, count: 496}
  b-mem:  {kind: genz-memory, count: 496}
  c-hub:  {kind: genz-switch, ports: 64, subnet: 2}
  c-leaf: {kind: genz-switch, ports: 64, subnet: 2, count: 16}
  c-cpu:  {kind: genz-requester, count: 496}
  c-mem:  {kind: genz-memory, count: 496}
  d-hub:  {kind: genz-switch, ports: 64, subnet: 3}
  d-leaf: {kind: genz-switch, ports: 64, subnet: 3, count: 16}
  d-cpu:  {kind: genz-requester, count: 496}
  d-mem:  {kind: genz-memory, count: 496}
links:
  home: {ends: [fm, a-hub]}
  a-ring: {ends: [a-hub, b-hub], lanes: 64}
  a-way:  {ends: [a-leaf, a-hub]}
  a-up:   {ends: [a-cpu, a-leaf]}
  a-down: {ends: [a-mem, a-leaf]}
  b-ring: {ends: [b-hub, c-hub], lanes: 64}
  b-way:  {ends: [b-leaf, b-hub]}
  b-up:   {ends: [b-cpu, b-leaf]}
  b-down: {ends: [b-mem, b-leaf]}
  c-ring: {ends: [c-hub, d-hub], lanes: 64}
  c-way:  {ends: [c-leaf, c-hub]}
  c-up:   {ends: [c-cpu, c-leaf]}
  c-down: {ends: [c-mem, c-leaf]}
  d-ring: {ends: [d-hub, a-hub], lanes: 64}
  d-way:  {ends: [d-leaf, d-hub]}
  d-up:   {ends: [d-cpu, d-leaf]}
  d-down: {ends: [d-mem, d-leaf]}
workloads:
  a-load: {agent: a-cpu, target: b-mem, <<: &load {read_share: 50%, footprint: 4KiB, requests: 500, outstanding: 4}}
  b-load: {agent: b-cpu, target: c-mem, <<: *load}
  c-load: {agent: c-cpu, target: d-mem, <<: *load}
  d-load: {agent: d-cpu, target: a-mem, <<: *load}
expect:
  - genz.discovered == 4037
  - genz.subnets == 4
  - workloads.*.errors == 0
  - checks.reads_checked > 400000
