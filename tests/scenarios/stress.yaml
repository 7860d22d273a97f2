description: Eight agents on a few hot lines, with reordering, tiny caches and filters, bit errors
# For 100 million operations in all, add this in bash:
#   --set=workloads.{cores,far,nics,gpus}.requests=12500000
components:
  cpu0: &host
    kind: host
    cores: 2
    media: ideal
    cache: &tiny {size: 256B, ways: 2}
    snoop_filter: {entries: 4, ways: 2}
    random_choices: true
  cpu1: *host
  nic: {kind: type1, count: 3, cache: *tiny, random_choices: true}
  gpu: {kind: type2, count: 2, cache: *tiny, random_choices: true, media: ideal}
  mem: {kind: type3, media: ideal}
links:
  sockets: {ends: [cpu0, cpu1]}
  to-nic: &link {ends: [cpu0, nic], reorder: 100ns, bit_error_rate: 1e-6}
  to-gpu: {<<: *link, ends: [cpu1, gpu]}
  to-mem: {<<: *link, ends: [cpu0, mem]}
buffers:
  hot: {in: gpu0, size: 512B}
workloads:
  cores: &stress {agent: cpu0.core*, target: hot, pattern: stress, requests: 3000, outstanding: 4}
  far:  {<<: *stress, agent: cpu1.core0}
  nics: {<<: *stress, agent: nic}
  gpus: {<<: *stress, agent: gpu}
