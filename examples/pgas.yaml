description: An ordered stream of reads and writes is ten times as fast on CXL as on PCIe
# A partitioned global address space needs its accesses to take effect in order. On PCIe a write
# can pass an earlier read, so the NIC must wait for each read before it sends more. The CXL NIC
# fetches its lines, and their ownership, ahead of time, and then uses them in order in its cache.
components:
  cpu:      {kind: host, count: 2}
  pcie-nic: {kind: pcie}
  cxl-nic:  {kind: type1}
links:
  pcie-slot: {ends: [cpu0, pcie-nic]}
  cxl-slot:  {ends: [cpu1, cxl-nic]}
workloads:
  pcie: &stream
    agent: pcie-nic
    target: cpu0
    read_share: 50%
    footprint: 4MiB
    ordered: true
    ordered_loads: true
    outstanding: 32
    requests: 20000
  cxl: {<<: *stream, agent: cxl-nic, target: cpu1}
expect:
  - workloads.pcie.bottleneck.kind == read-order
  - workloads.pcie.run_time_ns > 2200000  # ten times the next
  - workloads.cxl.run_time_ns < 220000
  - workloads.*.errors == 0
  - checks.reads_checked > 19000
