description: Power fails twice, and only a flush that finishes saves what was written
# At 100 us the records are still in the caches of the host and of the accelerator. The first time,
# the power holds up for long enough. The second time it does not, and the old records come back.
components:
  cpu:   {kind: host}
  accel: {kind: type1}
  pmem:  {kind: type3, media: 3dxp}
links:
  to-accel: {ends: [cpu, accel]}
  to-pmem:  {ends: [cpu, pmem]}
buffers:
  log:     {in: pmem, size: 64B}
  journal: {in: pmem, size: 64B}
  scratch: {in: cpu, size: 64B}
events:
  outage:   {do: power-loss, part: cpu, at: 100us, budget: 100us}
  blackout: {do: power-loss, part: cpu, at: 10ms, budget: 500ns}
workloads:
  host:   {agent: cpu.core0, script: [store log 1, store scratch 1]}
  device: {agent: accel, script: [store journal 1]}
  saved:
    agent: cpu.core0
    start: 5ms
    script: [load log expect 1, load journal expect 1, load scratch expect 0,
             store log 2, store journal 2]
  lost:   {agent: cpu.core0, start: 15ms, script: [load log expect 1, load journal expect 1]}
expect:
  - events.outage.clean == true
  - events.outage.lost_lines == 0
  - events.outage.dirty_shutdowns.pmem == 0
  - events.blackout.clean == false
  - events.blackout.lost_lines == 2
  - events.blackout.dirty_shutdowns.pmem == 1
  - workloads.lost.reads == 2
