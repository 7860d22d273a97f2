description: A Type 2 device uses its memory in host bias, across a flip, and in device bias
# Each device counts to 1,000 in its memory, and evicts the line each time so that its cache hides
# nothing. The host seeds the first two counters, and later checks them.
components:
  cpu:   {kind: host, cores: 2}
  stays: {kind: type2, bias: host}
  flips: {kind: type2, bias: host}
  alone: {kind: type2, bias: device}
links:
  to-stays: {ends: [cpu, stays]}
  to-flips: {ends: [cpu, flips]}
  to-alone: {ends: [cpu, alone]}
buffers:
  a: {in: stays}
  b: {in: flips}
  c: {in: alone}
workloads:
  host-bias:
    agent: stays
    start: 1us
    script:
      - repeat 1000: [add a 1, evict a]
  flipped:
    agent: flips
    start: 1us
    script:
      - flip b device
      - repeat 1000: [add b 1, evict b]
      - flip b host
  device-bias:
    agent: alone
    script:
      - repeat 1000: [add c 1, evict c]
      - load c expect 1000
  host-a: {agent: cpu.core0, script: [store a 5, delay 200us, load a expect 1005]}
  host-b: {agent: cpu.core1, script: [store b 5, delay 200us, load b expect 1005]}
expect:
  - links.to-stays.up.messages.d2h_req == 1000  # in host bias, each miss asks the host
  - links.to-flips.up.messages.d2h_req == 64    # the flip reclaims the page's lines; then no more
  - links.to-alone.up.flits == 0
  - links.to-alone.down.flits == 0
  - components.flips.flips_to_device == 1
  - components.flips.flips_to_host == 1
  - workloads.host-bias.write_latency_ns.mean > 140
  - workloads.flipped.write_latency_ns.mean < 40
