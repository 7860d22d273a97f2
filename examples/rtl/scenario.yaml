description: A Type 3 memory in SystemVerilog, under reads, full and partial writes, and poison
components:
  cpu: {kind: host}
  dut: {kind: external, capacity: 1MiB, timeout: 50us}
links:
  slot0: {ends: [cpu, dut]}
buffers:
  page: {in: dut, size: 4KiB}
events:
  spoiled: {do: poison, part: page, address: 0x40}
workloads:
  load:
    agent: cpu
    target: dut
    footprint: 256KiB
    read_share: 67%
    requests: 160000
    outstanding: 256
  bytes:
    agent: cpu
    target: dut
    cached: false
    script:
      - store 0 0x1111111111111111
      - store 0x40 0x3333333333333333
      - store 2 0x2222 size 2
      - load 0 expect 0x1111111122221111
      - load 0x40 expect 0x3333333333333333
  scan: {agent: cpu, target: page, pattern: sequential, requests: 64, start: 1us}
expect:
  - checks.reads_checked >= 100000
  - workloads.load.errors == 0
  - workloads.scan.poisoned == 1
