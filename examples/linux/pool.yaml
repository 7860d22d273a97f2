description: Two hosts for Linux, each with a logical device of a pool, and a spare that moves
components:
  host:  {kind: host, count: 2}
  sw:    {kind: switch}
  mem:   {kind: type3, capacity: 768MiB, logical_devices: [256MiB, 512MiB], serial: 0x2001}
  spare: {kind: type3, capacity: 256MiB, serial: 0x2002}
links:
  up:   {ends: [host, sw]}
  down: {ends: [sw, mem]}
  side: {ends: [sw, spare]}
pools:
  rack: {hosts: host, devices: mem}
events:
  to-host0: {at: demand, do: bind, part: spare, to: host0}
  to-host1: {at: demand, do: bind, part: spare, to: host1}
