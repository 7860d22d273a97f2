description: CXL 1.1 and 2.0 parts together, each link in the mode that both of its ends know
# A CXL 1.1 device works behind a switch if it is there at boot; `hot-add` fails. A link from the
# 1.1 host to the switch would be refused.
components:
  old-host: {kind: host, version: 1.1}
  new-host: {kind: host}
  sw:       {kind: switch}
  old: {kind: type3, version: 1.1, count: 4}
  new: {kind: type3, count: 3}
links:
  old-old:    {ends: [old-host, old0]}
  old-new:    {ends: [old-host, new0]}
  new-old:    {ends: [new-host, old1]}
  new-new:    {ends: [new-host, new1]}
  uplink:     {ends: [new-host, sw]}
  switch-old: {ends: [sw, old2]}
  switch-new: {ends: [sw, new2]}
  late:       {ends: [sw, old3]}
workloads:
  a: &load {agent: old-host, target: old0, read_share: 67%, requests: 1000, footprint: 64KiB}
  b: {<<: *load, target: new0}
  c: {<<: *load, agent: new-host, target: old1}
  d: {<<: *load, agent: new-host, target: new1}
  e: {<<: *load, agent: new-host, target: old2}
  f: {<<: *load, agent: new-host, target: new2}
events:
  hot-add: {at: 10us, do: bind, part: old3, to: new-host}
expect:
  - workloads.*.errors == 0
  - links.old-old.version == 1.1
  - links.old-new.version == 1.1
  - links.new-old.version == 1.1
  - links.new-new.version == 2.0
  - links.switch-old.version == 1.1
  - links.switch-new.version == 2.0
  - events.hot-add.failed == 1
