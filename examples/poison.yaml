description: Poison goes from an expander's media to whoever reads it, until a whole line is written
components:
  cpu: {kind: host}
  mem: {kind: type3}
  nic: {kind: type1}
  ssd: {kind: pcie}
links:
  to-mem: {ends: [cpu, mem]}
  to-nic: {ends: [cpu, nic]}
  to-ssd: {ends: [cpu, ssd]}
buffers:
  page: {in: mem, size: 4KiB}
events:
  injected: {do: poison, part: page, address: 0x40}
  failed:   {do: error, part: mem, severity: uncorrectable, address: 0x800}
  scrubbed: {do: error, part: mem, severity: correctable, address: 0x900}
workloads:
  core: &read {agent: cpu, target: page, pattern: sequential, requests: 64, start: 1us}
  cache: {<<: *read, agent: nic}
  dma:   {<<: *read, agent: ssd}
  cure:
    agent: cpu
    start: 10us
    script: [store page+0x40 0 size 64, store page+0x800 0 size 64]
  after: {<<: *read, agent: ssd, start: 20us}
expect:
  - workloads.core.poisoned == 2
  - workloads.cache.poisoned == 2
  - workloads.dma.poisoned == 2
  - workloads.dma.reads == 62
  - workloads.after.errors == 0
  - components.mem.ras.event_records.information == 2
  - components.mem.ras.event_records.failure == 1
  - components.ssd.ras.logged.0 == poisoned-tlp
