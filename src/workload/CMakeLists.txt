target_sources(flitsim_core PRIVATE
    cache.c
    cache_array.c
    core.c
    feed.c
    pattern.c
    placement.c
    script.c
    stats.c
    trace_source.c
    workload.c
    zipf.c)

add_subdirectory(trace)
