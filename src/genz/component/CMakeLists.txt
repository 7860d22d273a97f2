target_sources(flitsim_core PRIVATE
    component.c
    config.c
    control.c
    control_effects.c
    control_map.c
    control_requests.c
    control_reset.c
    event_log.c
    event_p2p.c
    event_routes.c
    event_tracker.c
    events.c
    monitor.c
    originate.c
    requests.c
    respond.c
    states.c)
