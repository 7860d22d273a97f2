description: CXL.io, CXL.cache and CXL.mem share one link, flit by flit
# All three send their data up the link, which is full. The ARB/MUX gives CXL.io one flit for every
# three of the other two. Try `--set links.slot.io_weight=3`.
components:
  cpu: {kind: host, media: ideal, cache: {misses: 256}}
  gpu: {kind: type2, media: ideal}
links:
  slot: {ends: [cpu, gpu], io_weight: 1, cachemem_weight: 3}
workloads:
  io: &load
    agent: gpu
    target: cpu
    path: io
    pattern: sequential
    read_share: 0%
    outstanding: 256
    duration: 100us
  cache: {<<: *load, path: auto, cached: false}
  mem:   {<<: *load, path: auto, cached: false, agent: cpu, target: gpu, read_share: 100%}
expect:
  - links.slot.protocols == io-cache-mem
  - links.slot.up.utilization > 0.98
  - workloads.io.gb_per_s > 13  # a quarter of the 54.8 that it has alone
  - workloads.io.gb_per_s < 14.2
  - workloads.cache.gb_per_s > 10
  - workloads.mem.gb_per_s > 10
