description: Devices use virtual addresses, while the host moves their pages
# A DTLB of 256 entries covers 1 MiB in small pages. Every 2 us the host has two pages of `moving`
# trade places between its own memory and an expander, and each load is still checked.
components:
  cpu:   {kind: host}
  mem:   {kind: type3}
  accel: {kind: type1, count: 4}
links:
  slot: {ends: [cpu, accel]}
  to-mem: {ends: [cpu, mem]}
workloads:
  small-pages: &load
    {agent: accel0, target: cpu, ats: true, footprint: 64MiB, read_share: 67%, requests: 20000}
  huge-pages: {<<: *load, agent: accel1, page_size: 2MiB}
  io-only: {<<: *load, agent: accel2, footprint: 1MiB, io_only: 25%}
  moving: {<<: *load, agent: accel3, footprint: 128KiB, target: {cpu: 50%, mem: rest}}
events:
  balance: {do: remap, workload: moving, at: 1us, repeat: 10, every: 2us}
expect:
  - workloads.*.errors == 0
  - workloads.small-pages.bottleneck.kind == dtlb
  - workloads.huge-pages.run_time_ns < workloads.small-pages.run_time_ns
  - components.accel1.dtlb.misses == 32  # 64 MiB in pages of 2 MiB
  - components.accel2.dtlb.io_only_accesses > 4000
  - components.accel3.dtlb.remaps > 3
