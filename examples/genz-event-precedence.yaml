description: Events that wait behind a slow manager go out by precedence, and to their own managers
components:
  fm:    {kind: genz-manager, event_time: 100us}
  mech:  {kind: genz-manager, role: mechanical}
  sw:    {kind: genz-switch}
  mem:   {kind: genz-memory, unreported: [media-maintenance]}
links:
  first:  {ends: [fm, sw]}
  second: {ends: [mech, sw]}
  down:   {ends: [mem, sw]}
events:
  outstanding: {at: 1us, do: raise, part: mem, event: 0xF4}
  recoverable: {at: 2us, do: raise, part: mem, event: non-fatal-error}
  serious:     {at: 3us, do: raise, part: mem, event: malicious-packet}
  critical:    {at: 4us, do: raise, part: mem, event: bist-failure}
  no-room:     {at: 5us, do: raise, part: mem, event: emergency-power-reduction}
  unwanted:    {at: 6us, do: raise, part: mem, event: media-maintenance}
  resource:    {at: 150us, do: raise, part: mem, event: attention-button}
expect:
  - genz.events.lives.0.event_id == 1  # nothing displaces the one that is outstanding
  - genz.events.lives.3.event_id == 2
  - genz.events.lives.2.event_id == 3
  - genz.events.lives.1.event_id == 4
  - genz.events.lives.6.event_id == 5
  - genz.events.lives.4.fate == no-slot
  - genz.events.lives.5.fate == not-reported
  - genz.events.lives.6.managers.mech.sent == 1
