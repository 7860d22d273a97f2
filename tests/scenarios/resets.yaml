description: Every kind of device, under every kind of load that can use it
components:
  cpu: {kind: host, cores: 2, media: ideal, cache: 16KiB}
  mem: {kind: type3, media: ideal, capacity: 512MiB}
  way: {kind: type3, media: ideal, capacity: 256MiB, count: 2}
  nic: {kind: type1, cache: 8KiB, dtlb: 4}
  gpu: {kind: type2, media: ideal, capacity: 256MiB, cache: 8KiB}
  ssd: {kind: pcie}
links:
  to-mem: {ends: [cpu, mem]}
  to-way: {ends: [cpu, way]}
  to-nic: {ends: [cpu, nic]}
  to-gpu: {ends: [cpu, gpu]}
  to-ssd: {ends: [cpu, ssd]}
regions:
  pair: {devices: [way]}
buffers:
  near: {in: mem, size: 512B}
  own:  {in: gpu, size: 512B}
workloads:
  plain: &load {agent: cpu, target: mem, footprint: 32KiB, read_share: 50%, outstanding: 4}
  cached:    {<<: *load, target: pair, cached: true}
  dma:       {<<: *load, agent: ssd, target: pair, pattern: sequential}
  mem-dma:   {<<: *load, agent: mem, target: cpu, relaxed_ordering: false}
  mmio:      {<<: *load, target: gpu, path: io}
  nic-cache: {<<: *load, agent: nic, target: {mem: 50%, gpu: rest}, ats: true, io_only: 30%}
  gpu-cache: {<<: *load, agent: gpu, target: {cpu: 50%, gpu: rest}}
  near-core: &stress {agent: cpu.core0, target: near, pattern: stress, outstanding: 2}
  near-nic:  {<<: *stress, agent: nic}
  own-core:  {<<: *stress, agent: cpu.core1, target: own}
  own-gpu:   {<<: *stress, agent: gpu, target: own}
