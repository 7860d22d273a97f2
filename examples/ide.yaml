description: What link encryption costs in bandwidth and latency, in containment and skid mode
components:
  cpu: {kind: host}
  mem: {kind: type3, media: ideal, count: 6}
links:
  plain:       {ends: [cpu, mem0], lanes: 8}
  containment: {ends: [cpu, mem1], lanes: 8, ide: containment}
  skid:        {ends: [cpu, mem2], lanes: 8, ide: skid}
  quiet-plain:       {ends: [cpu, mem3], lanes: 8}
  quiet-containment: {ends: [cpu, mem4], lanes: 8, ide: containment}
  quiet-skid:        {ends: [cpu, mem5], lanes: 8, ide: skid}
workloads:
  flood-plain: &flood
    {agent: cpu, target: mem0, read_share: 0%, outstanding: 256, duration: 50us, footprint: 1MiB}
  flood-containment: {<<: *flood, target: mem1}
  flood-skid:        {<<: *flood, target: mem2}
  probe-plain: &probe
    {agent: cpu, target: mem3, read_share: 100%, outstanding: 1, duration: 50us, footprint: 1MiB}
  probe-containment: {<<: *probe, target: mem4}
  probe-skid:        {<<: *probe, target: mem5}
events:
  refresh: {at: 25us, do: rekey, link: containment}
expect:
  - workloads.*.errors == 0
  - checks.violation_count == 0
  - links.containment.down.ide.key_changes == 1
  - workloads.flood-containment.gb_per_s < workloads.flood-skid.gb_per_s
  - workloads.flood-skid.gb_per_s < workloads.flood-plain.gb_per_s
  - workloads.probe-containment.read_latency_ns.mean > workloads.probe-skid.read_latency_ns.mean
  - workloads.flood-containment.gb_per_s > 22
  - workloads.flood-skid.gb_per_s > 23.3
