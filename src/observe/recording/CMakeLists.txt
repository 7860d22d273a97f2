target_sources(flitsim_core PRIVATE
    genz.c
    latency.c
    recording.c
    samples.c
    series.c
    series_json.c
    stories.c
    topology.c)
