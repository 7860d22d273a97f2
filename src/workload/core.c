#include "workload/core.h"

/* One instruction may load several lines. */
#define LOADS_PER_INSTRUCTION 4U

bool flitsim_core_init(struct core *core, struct arena *arena, const struct core_config *config,
                       uint64_t start_ps)
{
    uint64_t capacity = next_power_of_two(LOADS_PER_INSTRUCTION * config->window);

    *core = (struct core){
        .instruction_ps = (double)SECOND / ((double)config->clock_hz * (double)config->width),
        .window = config->window,
        .entered_ps = (double)start_ps,
        .loads = ARENA_ARRAY(arena, struct core_load, capacity),
        .mask = capacity - 1,
    };
    return core->loads != NULL;
}

static double later(double a, double b)
{
    return a > b ? a : b;
}

static double entry_ps(const struct core *core, uint64_t instructions)
{
    return later(core->entered_ps + (double)instructions * core->instruction_ps,
                 core->unblocked_ps);
}

uint64_t flitsim_core_ready_ps(struct core *core, uint64_t instructions)
{
    for (; core->oldest != core->next; core->oldest++) {
        const struct core_load *load = &core->loads[core->oldest & core->mask];
        uint64_t distance = core->instructions + instructions - load->instruction;

        if (distance < core->window && core->next - core->oldest <= core->mask)
            break;
        if (load->done_ps == NEVER)
            return NEVER;

        /* The instruction one window behind the load entered when the load left. */
        double since = (double)(distance - min_u64(distance, core->window)) * core->instruction_ps;
        core->unblocked_ps = later(core->unblocked_ps, (double)load->done_ps + since);
    }
    return flitsim_whole_ps(entry_ps(core, instructions));
}

void flitsim_core_enter(struct core *core, uint64_t instructions, uint64_t now_ps)
{
    /* The fraction of a picosecond carries over, unless something else held the core up. */
    double ready_ps = entry_ps(core, instructions);

    core->entered_ps = flitsim_whole_ps(ready_ps) < now_ps ? (double)now_ps : ready_ps;
    core->instructions += instructions;
}

struct core_load *flitsim_core_add_load(struct core *core)
{
    struct core_load *load = &core->loads[core->next++ & core->mask];

    *load = (struct core_load){ core->instructions, NEVER };
    return load;
}
