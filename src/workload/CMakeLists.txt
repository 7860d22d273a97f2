target_sources(flitsim_core PRIVATE
    cache.c
    cache_array.c
    contention.c
    control.c
    core.c
    external.c
    feed.c
    handoff.c
    pattern.c
    placement.c
    runner.c
    script.c
    stats.c
    store_order.c
    trace_source.c
    workload.c
    zipf.c)

add_subdirectory(trace)
