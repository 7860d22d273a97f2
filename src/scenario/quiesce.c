#include "scenario/quiesce.h"

static bool is_with(const struct system *system, size_t host, size_t component)
{
    const struct component_spec *specs = system->scenario->components;
    const struct component_spec *its_host = &specs[flitsim_host_of(system->scenario, component)];

    return its_host->kind == COMPONENT_HOST && its_host->domain == specs[host].domain;
}

/* Gives the first workload of the host's domain from `*index` on, and moves past it. */
static struct workload *next_workload(const struct system *system, size_t host, size_t *index)
{
    for (; *index < system->scenario->workload_count; ++*index)
        if (is_with(system, host, system->scenario->workloads[*index].agent))
            return system->workloads[(*index)++];
    return NULL;
}

/* The same for the caches of workloads that are not coherent. */
static struct cache *next_cache(const struct system *system, size_t host, size_t *index)
{
    for (; *index < system->scenario->component_count; ++*index)
        if (system->components[*index].cache != NULL && is_with(system, host, *index))
            return system->components[(*index)++].cache;
    return NULL;
}

/* NULL if nothing needs one. */
static struct domain *domain_of(const struct system *system, size_t host)
{
    const struct socket *socket = system->components[host].socket;

    return socket != NULL ? socket->domain : NULL;
}

void flitsim_system_pause(struct system *system, size_t host, struct join *drained)
{
    struct workload *workload;

    for (size_t i = 0; (workload = next_workload(system, host, &i)) != NULL;)
        flitsim_workload_pause(workload, drained);
}

void flitsim_system_resume(struct system *system, size_t host)
{
    struct workload *workload;

    for (size_t i = 0; (workload = next_workload(system, host, &i)) != NULL;)
        flitsim_workload_resume(workload);
}

void flitsim_system_flush(struct system *system, size_t host, const struct line_set *lines,
                          struct join *flushed)
{
    struct cache *cache;

    for (size_t i = 0; (cache = next_cache(system, host, &i)) != NULL;)
        flitsim_cache_flush(cache, lines, flushed);
    if (domain_of(system, host) != NULL)
        flitsim_domain_flush(domain_of(system, host), lines, flushed);
}

static void forget_failed_writes(struct system *system, size_t host, const struct line_set *lines)
{
    struct cache *cache;

    for (size_t i = 0; (cache = next_cache(system, host, &i)) != NULL;)
        flitsim_cache_forget(cache, lines);
    if (domain_of(system, host) != NULL)
        flitsim_domain_forget(domain_of(system, host), lines);
}

void flitsim_system_forget(struct system *system, size_t host, const struct line_set *lines)
{
    struct workload *workload;

    forget_failed_writes(system, host, lines);
    for (size_t i = 0; (workload = next_workload(system, host, &i)) != NULL;)
        flitsim_workload_forget(workload, lines);
    if (domain_of(system, host) != NULL)
        flitsim_monitor_forget(&domain_of(system, host)->monitor, lines);
}

/* The monitor has no doubts, and takes the data either way. */
static void note_write(struct system *system, size_t host, uint64_t address,
                       const uint8_t data[LINE_BYTES], bool is_certain)
{
    struct workload *workload;

    forget_failed_writes(system, host,
                         &(struct line_set){ .base = address, .size_bytes = LINE_BYTES });
    for (size_t i = 0; (workload = next_workload(system, host, &i)) != NULL;)
        flitsim_workload_overwrite(workload, address, is_certain ? data : NULL);
    if (domain_of(system, host) != NULL)
        flitsim_monitor_overwrite(&domain_of(system, host)->monitor, address, data);
}

void flitsim_system_note_fill(struct system *system, size_t host, uint64_t address,
                              const uint8_t data[LINE_BYTES])
{
    note_write(system, host, address, data, true);
}

/* A line that nobody checks holds zeros. */
void flitsim_system_note_copy(struct system *system, size_t host, uint64_t to, uint64_t from)
{
    uint8_t data[LINE_BYTES] = { 0 };
    bool is_certain = true;
    struct workload *workload;

    for (size_t i = 0; (workload = next_workload(system, host, &i)) != NULL;)
        is_certain &= flitsim_workload_expects(workload, from, data);
    if (domain_of(system, host) != NULL)
        flitsim_monitor_expects(&domain_of(system, host)->monitor, from, data);
    note_write(system, host, to, data, is_certain);
}
