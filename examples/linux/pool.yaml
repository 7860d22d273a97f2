description: Two hosts for Linux, each with a logical device of one pooled device
components:
  host: {kind: host, count: 2}
  sw:   {kind: switch}
  mem:  {kind: type3, capacity: 768MiB, logical_devices: [256MiB, 512MiB], serial: 0x2001}
links:
  up:   {ends: [host, sw]}
  down: {ends: [sw, mem]}
pools:
  rack: {hosts: host, devices: mem}
