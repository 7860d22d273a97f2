#include "workload/stats.h"

void flitsim_stats_merge(struct workload_stats *into, const struct workload_stats *from)
{
    into->errors += from->errors;
    into->poisoned += from->poisoned;
    into->atomics += from->atomics;
    into->instructions += from->instructions;
    into->first_ps = min_u64(into->first_ps, from->first_ps);
    into->last_ps = max_u64(into->last_ps, from->last_ps);
    for (size_t kind = 0; kind < COUNT_OF(into->kinds); kind++) {
        into->kinds[kind].bytes += from->kinds[kind].bytes;
        flitsim_stages_add(into->kinds[kind].stages_ps, from->kinds[kind].stages_ps);
        flitsim_histogram_merge(&into->kinds[kind].latency_ps, &from->kinds[kind].latency_ps);
    }
}
