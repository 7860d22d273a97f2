target_sources(flitsim_core PRIVATE
    bottleneck.c
    evidence.c
    expect.c
    json.c
    result.c
    result_coherence.c
    result_parts.c
    result_workloads.c
    summary.c
    summary_parts.c
    table.c
    usage.c)
