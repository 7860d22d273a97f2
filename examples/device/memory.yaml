description: A memory of your own, on a direct link
components:
  cpu: {kind: host}
  dut: {kind: external, type: 3, capacity: 256MiB}
links:
  slot: {ends: [cpu, dut]}
workloads:
  load: {agent: cpu, target: dut, read_share: 70%, footprint: 1MiB, requests: 100000}
