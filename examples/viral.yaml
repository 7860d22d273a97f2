description: A fatal error goes viral, which keeps tainted data out of persistent memory
# The accelerator fails at 10 us. The host passes viral on to the persistent memory, which still
# completes writes but drops them. After both are reset, it holds what it held before.
# A port signals viral by forcing a retry, so each link also counts a CRC error or two.
components:
  cpu:   {kind: host}
  accel: {kind: type1}
  pmem:  {kind: type3, media: 3dxp}
links:
  to-accel: {ends: [cpu, accel]}
  to-pmem:  {ends: [cpu, pmem]}
buffers:
  log: {in: pmem, size: 64B}
events:
  failure:     {do: error, part: accel, severity: fatal, at: 10us}
  reset-accel: {do: reset, part: accel, at: 50us}
  reset-pmem:  {do: reset, part: pmem, at: 50us}
workloads:
  before: {agent: cpu, cached: false, script: [store log 1 size 64]}
  during: {agent: cpu, cached: false, script: [store log 2 size 64], start: 20us}
  after:  {agent: cpu, cached: false, script: [load log expect 1], start: 1ms}
expect:
  - components.accel.ras.fatal == 1
  - components.pmem.ras.was_viral == true
  - components.pmem.ras.viral == false
  - components.pmem.ras.dropped_writes == 1
  - events.*.done == 1
  - workloads.after.reads == 1
