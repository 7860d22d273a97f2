description: An Unsolicited Event goes to a dead manager 33 times, and then to the secondary
components:
  primary:   {kind: genz-manager, role: fabric}
  secondary: {kind: genz-manager, role: secondary}
  sw:        {kind: genz-switch, count: 2}
  mem:       {kind: genz-memory, uert: 1ms}
links:
  first:  {ends: [primary, sw]}
  second: {ends: [secondary, sw]}
  path:   {ends: [mem, sw]}
  trunk:  {ends: [sw0, sw1]}
events:
  crash: {at: 0, do: kill, part: primary}
  heat:  {at: 10us, do: raise, part: mem, event: thermal-shutdown}
  later: {at: 100ms, do: raise, part: mem, event: power-restored}
expect:
  - genz.events.lives.0.managers.primary.sent == 33
  - genz.events.lives.0.managers.primary.port_changes == 32  # the two paths in turn
  - genz.events.lives.0.least_gap_ns >= 1000000
  - genz.events.lives.0.managers.secondary.sent == 1
  - genz.events.lives.0.managers.secondary.event_id == genz.events.lives.0.managers.primary.event_id
  - genz.events.lives.0.fate == halted
  - components.secondary.manager.took_over == true
  - genz.events.lives.1.sent == 1                            # straight to the new manager
