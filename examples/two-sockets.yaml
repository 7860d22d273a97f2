description: A device reads the memory of its own socket and of the other, and feeds a core there
# The socket link's figures are illustrative.
components:
  near: {kind: host}
  far:  {kind: host}
  nic:  {kind: type1}
links:
  sockets: {ends: [near, far], latency: 45ns, bandwidth: 48GB/s}
  slot:    {ends: [near, nic]}
buffers:
  queue: {in: near, size: 1KiB}
workloads:
  local: &chase {agent: nic, target: near, pattern: chase, cached: false, requests: 500}
  remote: {<<: *chase, target: far}
  produce: {agent: nic, target: queue, pattern: producer, rounds: 20, start: 300us}
  consume: {agent: far.core0, target: queue, pattern: consumer, start: 300us}
expect:
  - workloads.local.read_stages_ns.socket_link == 0
  - workloads.remote.read_stages_ns.socket_link > 90  # there and back
  - workloads.remote.read_stages_ns.socket_link < 100
  - workloads.remote.read_latency_ns.p50 > workloads.local.read_latency_ns.p50
  - workloads.consume.read_stages_ns.snoops > 0
  - components.far.cores.core0.cache.snoops > 250  # 14 lines of data in each later round
