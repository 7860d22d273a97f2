description: CXL.io, CXL.cache and CXL.mem share one link, flit by flit
components:
  cpu: {kind: host, media: ideal}
  gpu: {kind: type2, media: ideal}
links:
  slot: {ends: [cpu, gpu]}
workloads:
  io: &load
    {agent: gpu, target: cpu, path: io, pattern: sequential, outstanding: 1024, duration: 100us}
  cache: {<<: *load, path: auto, cached: false}
  mem:   {<<: *load, path: auto, agent: cpu, target: gpu, read_share: 0%}
expect:
  - workloads.*.errors == 0
