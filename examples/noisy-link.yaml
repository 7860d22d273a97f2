description: Bit errors on a link, found by the CRC and repaired by retry, beside a clean link
components:
  cpu: {kind: host}
  mem: {kind: type3, media: ideal, count: 2}
links:
  clean: {ends: [cpu, mem0]}
  noisy: {ends: [cpu, mem1], bit_error_rate: 2e-6}
workloads:
  over-clean: &load
    {agent: cpu, target: mem0, read_share: 67%, outstanding: 512, duration: 300us, footprint: 1MiB}
  over-noisy: {<<: *load, target: mem1}
expect:
  - links.noisy.up.crc_errors > 100
  - links.noisy.up.retries > 100
  - links.clean.up.crc_errors == 0
  - workloads.*.errors == 0
  - checks.violation_count == 0
  - workloads.over-noisy.gb_per_s < workloads.over-clean.gb_per_s
  - workloads.over-noisy.read_latency_ns.p999 > workloads.over-clean.read_latency_ns.p999
