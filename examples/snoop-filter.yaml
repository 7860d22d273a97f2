description: The snoops that a device gets with a snoop filter, with none, and with a tiny one
# On each host, a core and a device read memory of their own, so no snoop is really needed.
components:
  filtered:   {kind: host}
  unfiltered: {kind: host, snoop_filter: none}
  too-small:  {kind: host, snoop_filter: 256}
  nic:        {kind: type1, count: 3}
links:
  slot0: {ends: [filtered, nic0]}
  slot1: {ends: [unfiltered, nic1]}
  slot2: {ends: [too-small, nic2]}
workloads:
  core0: &core
    {agent: filtered.core0, target: filtered, pattern: sequential, requests: 5000, outstanding: 8}
  core1: {<<: *core, agent: unfiltered.core0, target: unfiltered}
  core2: {<<: *core, agent: too-small.core0, target: too-small}
  dev0: &dev {agent: nic0, target: filtered, footprint: 32KiB, requests: 20000, outstanding: 8}
  dev1: {<<: *dev, agent: nic1, target: unfiltered}
  dev2: {<<: *dev, agent: nic2, target: too-small}
expect:
  - components.filtered.home.snoops == 0
  # Without a filter, each miss of the core snoops the device, and waits for its answer.
  - components.nic1.cache.snoops == 5000
  - components.unfiltered.home.needless_snoops == components.unfiltered.home.snoops
  - workloads.core1.read_stages_ns.snoops > 100
  # A full filter takes lines away from caches that have room for them.
  - components.too-small.home.back_invalidations > 5000
  - components.nic0.cache.misses == 512
  - components.nic2.cache.misses > 5000
  - workloads.dev2.bottleneck.kind == snoop-filter
