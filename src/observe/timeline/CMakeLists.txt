target_sources(flitsim_core PRIVATE
    counters.c
    requests.c
    timeline.c
    trace_events.c)
