description: Two cores and two devices update a counter and a telemetry record, exactly
components:
  cpu: {kind: host, cores: 3}
  nic: {kind: type1, count: 2}
links:
  slot: {ends: [cpu, nic]}
buffers:
  counter: {in: cpu, size: 64B}
  stats:   {in: cpu, size: 64B}  # a count, a sum and a maximum, which `record` updates as one
  done:    {in: cpu, size: 64B}
workloads:
  on-core0: &core
    agent: cpu.core0
    script:
      - repeat 1000: [add counter 1, record stats 3]
      - add done 1
  on-core1: {<<: *core, agent: cpu.core1}
  on-nic:
    agent: nic
    script:
      - repeat 1000: [add counter 1, record stats 50]
      - add done 1
  audit:
    agent: cpu.core2
    script:
      - wait done 4
      - load counter expect 4000
      - load stats expect 4000
      - load stats+8 expect 106000
      - load stats+16 expect 50
expect:
  - checks.violation_count == 0  # a load that misses its `expect` is a violation
  - groups.on-nic.atomics == 4002
  - workloads.on-core0.atomics == 2001
  - workloads.on-core1.atomics == 2001
  - components.cpu.home.conflicts > 1000  # the lines really were fought over
