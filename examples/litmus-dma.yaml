description: Message passing by DMA, as a litmus test of PCIe's ordering rules
# 'flitsim verify litmus-dma' lists all that the core can see. The NIC needs no fence, since a write
# never passes an earlier one. With `--set workloads.writer.relaxed_ordering=true`, or with
# `--flaw write-passes-write`, the core can see the flag without the data.
components:
  cpu: {kind: host}
  nic: {kind: pcie}
links:
  slot: {ends: [cpu, nic]}
buffers:
  data: {in: cpu, size: 64B}
  flag: {in: cpu, size: 64B}
workloads:
  writer:
    agent: nic
    outstanding: 2
    script: [store data 42, store flag 1]
  reader:
    agent: cpu
    script: [wait flag 1, load data expect 42]
expect:
  - workloads.writer.writes == 2
  - workloads.*.errors == 0
