description: What a switch adds to a read, and how a slow device blocks the way to a fast one
# `direct` and `switched` differ only by the switch. From 100 us on, writes to the slow device back
# up into the host's link, and those to the idle device wait behind them.
components:
  cpu:  {kind: host}
  sw:   {kind: switch}
  near: {kind: type3, media: ideal}
  far:  {kind: type3, media: ideal}
  slow: {kind: type3, media: 3dxp, queue_depth: 32}
links:
  to-near: {ends: [cpu, near]}
  uplink:  {ends: [cpu, sw]}
  to-far:  {ends: [sw, far]}
  to-slow: {ends: [sw, slow], lanes: 4}
workloads:
  direct: &probe
    {agent: cpu, target: near, read_share: 100%, outstanding: 1, duration: 40us, footprint: 1MiB}
  switched: {<<: *probe, target: far}
  alone:    {<<: *probe, target: far, read_share: 0%, start: 50us}
  blocked:  {<<: *probe, target: far, read_share: 0%, start: 150us}
  flood:    {agent: cpu, target: slow, read_share: 0%, outstanding: 512, start: 100us, duration: 100us}
expect:
  - workloads.*.errors == 0
  - workloads.direct.read_latency_ns.mean < 215
  - workloads.switched.read_latency_ns.mean > 285
  - workloads.switched.read_latency_ns.mean < 300
  - workloads.alone.write_latency_ns.max < 300
  - workloads.blocked.write_latency_ns.mean > 5000
  - components.sw.blocked > 0
