target_sources(flitsim_core PRIVATE
    component_keys.c
    components.c
    examples.c
    expect.c
    footprint.c
    groups.c
    keys.c
    links.c
    manual.c
    names.c
    overrides.c
    parse.c
    parts.c
    regions.c
    scenario.c
    syntax.c
    system.c
    system_domains.c
    system_run.c
    system_workloads.c
    table.c
    tree.c
    values.c
    workloads.c)

include(${PROJECT_SOURCE_DIR}/cmake/Examples.cmake)
flitsim_embed_examples()
