description: A manager discovers a Gen-Z fabric, routes around a cut link and takes in a new memory
components:
  fm:    {kind: genz-manager}
  spine: {kind: genz-switch, count: 2}
  leaf:  {kind: genz-switch, count: 3}
  cpu:   {kind: genz-requester, count: 3}
  mem:   {kind: genz-memory, count: 3}
  mem0:  {cid: [0x100, 0x101]}
  spare: {kind: genz-memory}
  alien: {kind: genz-memory, z_uuid: 00000000-0000-4000-8000-000000000001}
links:
  home:  {ends: [fm, spine]}
  trunk: {ends: [leaf, spine], pairing: all}
  up:    {ends: [cpu, leaf]}
  down:  {ends: [mem, leaf]}
  bay0:  {ends: [spare, leaf1]}
  bay1:  {ends: [alien, leaf2]}
workloads:
  load: {agent: cpu, target: mem0, read_share: 50%, footprint: 256KiB, duration: 300us, outstanding: 16}
  late: {agent: cpu0, target: spare, read_share: 50%, start: 400us, requests: 1000}
events:
  empty:  {at: boot, do: remove, part: spare}
  fault:  {at: 50us, do: cut, link: trunk0}
  plug:   {at: 200us, do: insert, part: spare}
expect:
  - genz.discovered == 13
  - genz.undiscovered.0.why == wrong-z-uuid
  - genz.fabric.mem0.gcid == "0000:100"
  - genz.routes.cpu1.mem0.hops == 4
  - genz.events.by_cause.link-failure.by_fate.halted == 2
  - genz.events.by_cause.new-peer.by_fate.halted >= 1
  - workloads.*.errors == 0
