description: Three Gen-Z subnets that reuse a CID, and a memory that knows only its own subnet
components:
  fm:   {kind: genz-manager}
  sw:   {kind: genz-switch, count: 3}
  sw1:  {subnet: 1}
  sw2:  {subnet: 2}
  cpu:  {kind: genz-requester, count: 3, cid: 0x10}
  mem:  {kind: genz-memory, count: 3, cid: 0x20}
  old:  {kind: genz-memory, multi_subnet: false}
links:
  home: {ends: [fm, sw0]}
  up:   {ends: [cpu, sw]}
  down: {ends: [mem, sw]}
  bay:  {ends: [old, sw2]}
  east: {ends: [sw0, sw1]}
  west: {ends: [sw1, sw2]}
workloads:
  near:  {agent: cpu1, target: mem1, <<: &load {read_share: 67%, requests: 5000, outstanding: 4}}
  far:   {agent: cpu0, target: mem2, <<: *load}
  local: {agent: cpu2, target: old, <<: *load}
expect:
  - genz.subnets == 3
  - genz.fabric.mem1.gcid == "0001:020"
  - genz.fabric.mem2.gcid == "0002:020"
  - genz.routes.cpu0.mem2.hops == 4
  - genz.routes.cpu2.old.hops == 2
  - components.sw1.relayed_to_subnets == 10000  # each of far's requests and answers, and none of near's
  - workloads.far.read_latency_ns.mean > workloads.near.read_latency_ns.mean
  - workloads.*.errors == 0
