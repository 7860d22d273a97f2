description: A host for Linux, with two memory devices behind a switch
# Half of each device is persistent. The guest fires an event by writing its name to /dev/ttyS3.
components:
  cpu:   {kind: host}
  sw:    {kind: switch}
  left:  {kind: type3, capacity: 512MiB, persistent: 256MiB, serial: 0x1001}
  right: {kind: type3, capacity: 512MiB, persistent: 256MiB, serial: 0x1002}
links:
  uplink:   {ends: [cpu, sw]}
  to-left:  {ends: [sw, left], lanes: 8}
  to-right: {ends: [sw, right], lanes: 8}
events:
  media-error: {at: demand, do: error, part: right, severity: uncorrectable, address: 0x840}
