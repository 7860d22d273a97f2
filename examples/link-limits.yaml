description: The most that a x16 link carries, for four mixes of reads and writes
# The limits follow from how messages pack into 68-byte flits. The published ones are 53.4 GB/s
# for reads, 48.1 for writes, 40 + 40 for half of each, and 52 + 26 for two reads to a write.
components:
  cpu: {kind: host}
  mem: {kind: type3, media: ideal, count: 4}
links:
  slot: {ends: [cpu, mem], lanes: 16, rate: 32GT/s, sync_header_bypass: true}
workloads:
  reads: &saturate
    {agent: cpu, target: mem0, read_share: 100%, outstanding: 1024, duration: 300us, footprint: 16MiB}
  writes:     {<<: *saturate, target: mem1, read_share: 0%}
  half:       {<<: *saturate, target: mem2, read_share: 50%}
  two-to-one: {<<: *saturate, target: mem3, read_share: 66.7%}
expect:
  - workloads.reads.gb_per_s > 52.4
  - workloads.reads.gb_per_s < 53.5
  - workloads.writes.gb_per_s > 47.2
  - workloads.writes.gb_per_s < 48.2
  - workloads.half.gb_per_s > 78.5
  - workloads.half.gb_per_s < 80.5
  - workloads.two-to-one.gb_per_s > 76.4
  - workloads.two-to-one.gb_per_s < 78.4
  - workloads.*.bottleneck.kind == link
