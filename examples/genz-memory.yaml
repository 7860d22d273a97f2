description: One workload on a Gen-Z memory and on a CXL expander, with the same media and wires
# The requester finds and configures its memory by itself, since the fabric has no manager. Gen-Z
# spends 40 bytes of header and CRC on each access, where CXL shares a flit's among several.
components:
  cpu:  {kind: genz-requester}
  mem:  {kind: genz-memory, media: ideal}
  host: {kind: host}
  cxl:  {kind: type3, media: ideal}
links:
  cable: {ends: [cpu, mem], lanes: 16, rate: 32GT/s}
  slot:  {ends: [host, cxl], lanes: 16, rate: 32GT/s}
workloads:
  on-genz: {agent: cpu, target: mem, <<: &load {read_share: 67%, requests: 200000, outstanding: 512}}
  on-cxl:  {agent: host, target: cxl, <<: *load}
expect:
  # The way back carries 80 bytes for a read and 16 for a write: 63.0 GB/s x 64 / 58.9 is 68.5.
  - workloads.on-genz.gb_per_s > 67
  - workloads.on-genz.gb_per_s < 69
  - workloads.on-cxl.gb_per_s > workloads.on-genz.gb_per_s
  - genz.retransmissions == 0
  - checks.reads_checked > 250000
