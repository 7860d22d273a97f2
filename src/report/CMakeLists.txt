target_sources(flitsim_core PRIVATE
    bottleneck.c
    expect.c
    json.c
    result.c
    result_coherence.c
    result_parts.c
    result_workloads.c
    summary.c
    table.c
    usage.c)
