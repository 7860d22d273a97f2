description: Message passing between two devices, as a litmus test
# 'flitsim verify litmus-message-passing' lists all that the reader can see. It never sees the flag
# without the data. Take out either fence, and it can.
components:
  cpu: {kind: host}
  dev: {kind: type1, count: 2}
links:
  slot: {ends: [cpu, dev]}
buffers:
  data: {in: cpu, size: 64B}
  flag: {in: cpu, size: 64B}
workloads:
  writer:
    agent: dev0
    outstanding: 2
    script: [store data 42, fence, store flag 1]
  reader:
    agent: dev1
    outstanding: 2
    script: [load flag, fence, load data]
expect:
  - workloads.writer.writes == 2
  - workloads.reader.reads == 2
  - checks.reads_checked == 2
