description: Two pairs run different vendor-defined OpClasses under one label, through one switch
components:
  sw:    {kind: genz-switch}
  gpu:   {kind: genz-requester, vendor_classes: [&tensors 6f1c2a9e-3b7d-4c58-9e21-0a4d5f6b7c8d]}
  hbm:   {kind: genz-memory, vendor_classes: [none, none, *tensors]}
  nic:   {kind: genz-requester, vendor_classes: [none, &packets 0b8e5d17-92c4-4f3a-b6d0-71e2c9a84f55]}
  store: {kind: genz-memory, vendor_classes: [*packets]}
links:
  a: {ends: [gpu, sw]}
  b: {ends: [hbm, sw]}
  c: {ends: [nic, sw]}
  d: {ends: [store, sw]}
workloads:
  train: {agent: gpu, target: hbm, vendor_class: *tensors, <<: &load {read_share: 50%, footprint: 64KiB, requests: 10000}}
  log:   {agent: nic, target: store, vendor_class: *packets, <<: *load}
expect:
  - genz.fabric.gpu.vendor_classes.*.slot == 1
  - genz.fabric.hbm.vendor_classes.*.slot == 3
  - genz.fabric.gpu.vendor_classes.*.label == 24  # 0x18
  - genz.fabric.hbm.vendor_classes.*.label == 24
  - genz.fabric.nic.vendor_classes.*.label == 24
  - genz.fabric.store.vendor_classes.*.label == 24
  - components.hbm.vendor_requests == 10000
  - components.store.vendor_requests == 10000
  - workloads.*.errors == 0
