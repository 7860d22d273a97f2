description: The same slots take PCIe and CXL devices, and each trains to what both ends share
# `flitsim lspci plug-and-play --summary` shows what the firmware then found and set.
components:
  cpu:   {kind: host}
  nic:   {kind: pcie}
  smart: {kind: type1}
  gpu:   {kind: type2}
  mem:   {kind: type3}
  old:   {kind: type3, version: 1.1, capacity: 16GiB}
links:
  slot0: {ends: [cpu, nic]}
  slot1: {ends: [cpu, smart]}
  slot2: {ends: [cpu, gpu]}
  slot3: {ends: [cpu, mem]}
  slot4: {ends: [cpu, old], lanes: 8}
workloads:
  dma:      &some {agent: nic, target: cpu, read_share: 50%, footprint: 64KiB, requests: 2000}
  caching:  {<<: *some, agent: smart}
  hdm:      {<<: *some, agent: cpu, target: gpu}
  expander: {<<: *some, agent: cpu, target: mem}
  legacy:   {<<: *some, agent: cpu, target: old}
expect:
  - links.slot0.mode == pcie
  - links.slot1.protocols == io-cache
  - links.slot2.protocols == io-cache-mem
  - links.slot3.protocols == io-mem
  - links.slot3.version == 2.0
  - links.slot4.version == 1.1
  - workloads.*.errors == 0  # without bus mastering or a committed decoder, each would fail
