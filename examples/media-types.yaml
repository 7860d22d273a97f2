description: The same random traffic on DDR5, DDR4, RRAM, 3DXP and an SSD behind a DRAM cache
components:
  cpu:   {kind: host}
  ddr5:  {kind: type3, media: ddr5-4800}
  ddr4:  {kind: type3, media: ddr4-3200}
  rram:  {kind: type3, media: rram}
  3dxp:  {kind: type3, media: 3dxp}
  flash: {kind: type3, media: ssd}
links:
  slot0: {ends: [cpu, ddr5]}
  slot1: {ends: [cpu, ddr4]}
  slot2: {ends: [cpu, rram]}
  slot3: {ends: [cpu, 3dxp]}
  slot4: {ends: [cpu, flash]}
workloads:
  on-ddr5: &load
    {agent: cpu, target: ddr5, read_share: 67%, outstanding: 256, requests: 100000, footprint: 16GiB}
  on-ddr4: {<<: *load, target: ddr4}
  on-rram: {<<: *load, target: rram}
  on-3dxp: {<<: *load, target: 3dxp}
  on-ssd:  {<<: *load, target: flash}
expect:
  - workloads.on-ddr5.gb_per_s > workloads.on-ddr4.gb_per_s
  - workloads.on-ddr4.gb_per_s > workloads.on-rram.gb_per_s
  - workloads.on-ddr4.gb_per_s > workloads.on-3dxp.gb_per_s
  - workloads.on-3dxp.gb_per_s > workloads.on-ssd.gb_per_s
  - workloads.on-ssd.read_latency_ns.mean > 50000
  - workloads.*.bottleneck.kind == media
