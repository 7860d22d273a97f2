description: The three point-to-point OpClasses, which need no CIDs and no manager
components:
  cpu:   {kind: genz-requester, p2p_vendor_class: &own 6f1c2a9e-3b7d-4c58-9e21-0a4d5f6b7c8d}
  dimm:  {kind: genz-memory, queue_depth: 8}
  peer:  {kind: genz-memory}
  accel: {kind: genz-memory, p2p_vendor_class: *own}
links:
  core:      {ends: [cpu, dimm], opclass: p2p-core}
  coherency: {ends: [cpu, peer], opclass: p2p-coherency}
  vendor:    {ends: [cpu, accel], opclass: p2p-vendor}
workloads:
  on-dimm:  {agent: cpu, target: dimm, <<: &load {read_share: 50%, footprint: 64KiB, requests: 10000}}
  on-peer:  {agent: cpu, target: peer, <<: *load}
  on-accel: {agent: cpu, target: accel, <<: *load}
events:
  heat: {at: 5us, do: raise, part: dimm, event: throttling-began}
expect:
  - genz.discovered == 0
  - genz.undiscovered == 0
  - components.dimm.rnr_naks > 0
  - components.accel.vendor_requests == 10000
  - genz.events.lives.0.fate == halted  # the requester manages its point-to-point peers
  - components.cpu.p2p_events_taken == 1
  - workloads.*.errors == 0
