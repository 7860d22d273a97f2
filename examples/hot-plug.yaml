description: Memory is added to a running host, removed in order, and pulled by surprise
# The users of memory that is not there yet, or that was removed in order, wait for it. Those of
# memory that was pulled get errors.
components:
  cpu: {kind: host}
  sw:  {kind: switch}
  mem: {kind: type3, count: 4}
links:
  up:   {ends: [cpu, sw]}
  down: {ends: [sw, mem]}
workloads:
  steady: &load {agent: cpu, target: mem0, read_share: 67%, outstanding: 4, duration: 500us, footprint: 64KiB}
  added:   {<<: *load, target: mem1}
  managed: {<<: *load, target: mem2}
  pulled:  {<<: *load, target: mem3}
events:
  add:    {at: 100us, do: bind, part: mem1, to: cpu}
  remove: {at: 200us, do: unbind, part: mem2}
  return: {at: 300us, do: bind, part: mem2, to: cpu}
  pull:   {at: 490us, do: unbind, part: mem3, warning: false}
expect:
  - events.*.done == 1
  - workloads.steady.errors == 0
  - workloads.added.errors == 0
  - workloads.added.reads > 0
  - workloads.managed.errors == 0
  - workloads.managed.reads < workloads.steady.reads
  - workloads.pulled.errors > 0
  - components.mem2.host == cpu
