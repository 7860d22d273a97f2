description: Eight hosts share a pool, and capacity moves between them under load
# Each host interleaves over its four logical devices of the pool. The spare device's halves change
# hands meanwhile: their borrowers wait until the manager has cleared and bound them.
components:
  host:  {kind: host, count: 8}
  sw:    {kind: switch}
  mem:   {kind: type3, count: 4, capacity: 1TiB, logical_devices: 8}
  spare: {kind: type3, capacity: 512GiB, logical_devices: 2}
links:
  up:   {ends: [host, sw], lanes: 8}
  down: {ends: [sw, mem]}
  side: {ends: [sw, spare]}
pools:
  rack: {hosts: host, devices: mem}
workloads:
  load: &load
    {agent: host, target: rack, read_share: 67%, outstanding: 4, duration: 300us, footprint: 64KiB}
  lender:   {<<: *load, agent: host0, target: spare.ld0, duration: 90us}
  borrower: {<<: *load, agent: host7, target: spare.ld0}
  newcomer: {<<: *load, agent: host3, target: spare.ld1}
events:
  move: {at: 100us, do: bind, part: spare.ld0, to: host7}
  grow: {at: 200us, do: bind, part: spare.ld1, to: host3}
expect:
  - workloads.*.errors == 0
  - workloads.*.reads > 0
  - events.move.cleared == 1
  - components.spare.ld0.host == host7
  - components.spare.ld1.host == host3
  - workloads.borrower.pages.spare.ld0 == 16
  - components.mem0.ld5.host == host5
