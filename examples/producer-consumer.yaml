description: A PCIe device and a core hand data to each other, kept right by PCIe's ordering rules
# The NIC writes its data and then a flag, and never waits for them to arrive: a write cannot pass
# an earlier one. The other way, it polls the core's flag, and reads the data only after that.
components:
  cpu: {kind: host, cores: 2}
  nic: {kind: pcie}
links:
  slot: {ends: [cpu, nic]}
buffers:
  inbox:  {in: cpu, size: 4KiB}
  outbox: {in: cpu, size: 4KiB}
workloads:
  nic-writes: {agent: nic, target: inbox, pattern: producer, rounds: 200}
  cpu-reads:  {agent: cpu.core0, target: inbox, pattern: consumer}
  cpu-writes: {agent: cpu.core1, target: outbox, pattern: producer, rounds: 200}
  nic-reads:  {agent: nic, target: outbox, pattern: consumer}
expect:
  - links.slot.mode == pcie
  - workloads.nic-writes.writes == 12600  # 62 lines and a flag, 200 times
  - workloads.nic-reads.atomics == 200    # it counts each round with a FetchAdd
  - workloads.*.errors == 0
