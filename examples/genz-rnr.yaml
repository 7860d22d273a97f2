description: 64 requesters overload one memory, and forward progress screens keep it fair
# To see requests starve, add
#   --set components.mem.screens=false
components:
  cpu: {kind: genz-requester, count: 64}
  sw:  {kind: genz-switch}
  mem: {kind: genz-memory, queue_depth: 4}
links:
  up:   {ends: [cpu, sw]}
  down: {ends: [mem, sw]}
workloads:
  load: {agent: cpu, target: mem, read_share: 67%, requests: 200, outstanding: 2}
expect:
  - components.mem.rnr_naks > 100000
  - workloads.*.errors == 0
  - genz.starved == 0
  - components.mem.screens.most_passed <= 256  # two epochs, each of at most all 128 requests
  - genz.longest_wait_ns < 20000
