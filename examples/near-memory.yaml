description: An expander sums a table in its own media, where the host would read it over the link
# Before each command the host flushes the buffer from its caches, so the device sees the word that
# a core has changed.
components:
  cpu: {kind: host, cores: 2, cache: {misses: 256}}
  mem: {kind: type3}
links:
  slot: {ends: [cpu, mem], lanes: 8}
buffers:
  table: {in: mem, size: 4MiB}
  copy:  {in: mem, size: 4MiB}
events:
  fill:   {do: compute, operation: fill, buffer: table, value: 3}
  search: {do: compute, operation: search, buffer: table, value: 1000, at: 250us}
  copy:   {do: compute, operation: copy, buffer: table, to: copy, at: 350us}
  sum:    {do: compute, operation: sum, buffer: copy, at: 500us}
workloads:
  edit: {agent: cpu.core0, start: 80us, script: [store table+4104 1000]}
  host-reads:
    {agent: cpu.core1, target: table, pattern: sequential, requests: 65536, outstanding: 256,
     start: 80us}
expect:
  - events.sum.value == 1573861  # 524,287 threes, and 1,000
  - events.search.value == 1
  - events.search.first_match == 4104
  - events.sum.time_ns < 80000
  - workloads.host-reads.run_time_ns > 150000
