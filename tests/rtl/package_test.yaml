components:
  cpu: {kind: host}
  raw: {kind: external, level: flits, capacity: 1MiB, timeout: 10us}
  acc: {kind: external, type: 1, timeout: 10us}
links:
  to-raw: {ends: [cpu, raw]}
  to-acc: {ends: [cpu, acc]}
buffers:
  shared: {in: cpu}
workloads:
  bytes:
    agent: cpu
    target: raw
    cached: false
    start: 1us
    script: [store 0x80 0x0807060504030201, load 0x80 expect 0x0807060504030201]
  core:
    agent: cpu
    start: 3us
    script: [add shared+0x40 1 expect 0x0077660000002211]
