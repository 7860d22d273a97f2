#include "verify/litmus_plan.h"

#include <inttypes.h>

#include "cxl/flaws/io_order.h"
#include "verify/litmus_tlps.h"

/* The `core` of the agent through which a host serves DMA. */
#define DMA_AGENT SIZE_MAX

#define REFUSE(planner, at, ...) flitsim_fail((planner)->err, FLITSIM_ERR_SCENARIO, at, __VA_ARGS__)

struct planner {
    const struct scenario *scenario;
    struct litmus_plan *plan;
    struct arena *arena;
    flitsim_error **err;

    struct {
        size_t component;
        size_t core;
    } agents[MOST_LINE_AGENTS];
    unsigned agent_count;

    /* Of the script that is being unrolled. */
    const struct workload_spec *workload;
    uint64_t earlier;
    uint64_t fenced; /* whatever comes next waits for these */
};

static bool is_host(const struct planner *planner, size_t component)
{
    return planner->scenario->components[component].kind == COMPONENT_HOST;
}

/* `agent_count` if it is none yet. */
static unsigned find_agent(const struct planner *planner, size_t component, size_t core)
{
    unsigned agent = 0;

    while (agent < planner->agent_count &&
           (planner->agents[agent].component != component || planner->agents[agent].core != core))
        agent++;
    return agent;
}

static enum flitsim_status add_agent(struct planner *planner, size_t component, size_t core,
                                     struct location at)
{
    const char *name = planner->scenario->components[component].entry.name;
    unsigned agent = find_agent(planner, component, core);

    if (agent < planner->agent_count)
        return FLITSIM_OK;
    if (agent == MOST_LINE_AGENTS)
        return REFUSE(planner, at,
                      "verify takes at most %u agents, counting each Type 2 device whose memory "
                      "is used and each host that serves DMA; use fewer",
                      MOST_LINE_AGENTS);
    if (core == DMA_AGENT) {
        name = flitsim_arena_printf(planner->arena, "%s.io", name);
    } else if (is_host(planner, component)) {
        name = flitsim_arena_printf(planner->arena, "%s.core%zu", name, core);
        planner->plan->cores++;
    }
    planner->agents[agent].component = component;
    planner->agents[agent].core = core;
    planner->plan->agent_names[planner->agent_count++] = name;
    return name != NULL ? FLITSIM_OK : flitsim_fail_memory(planner->err);
}

/* A line system wants the devices first. */
static enum flitsim_status add_agents(struct planner *planner)
{
    const struct scenario *scenario = planner->scenario;
    const struct workload_spec *end = scenario->workloads + scenario->workload_count;
    struct litmus_plan *plan = planner->plan;

    for (const struct workload_spec *workload = scenario->workloads; workload < end; workload++)
        if (!is_host(planner, workload->agent) && workload->path != PATH_IO)
            TRY(add_agent(planner, workload->agent, 0, workload->entry.at));
    for (size_t i = 0; i < plan->line_count; i++) {
        size_t owner = plan->lines[i].owner;

        if (owner != NO_INDEX)
            TRY(add_agent(planner, owner, 0, scenario->components[owner].entry.at));
    }
    plan->devices = plan->options.devices = planner->agent_count;
    for (const struct workload_spec *workload = scenario->workloads; workload < end; workload++) {
        bool on_io = workload->path == PATH_IO;

        if (is_host(planner, workload->agent) != on_io)
            TRY(add_agent(planner, flitsim_host_of(scenario, workload->agent),
                          on_io ? DMA_AGENT : workload->core, workload->entry.at));
    }
    plan->options.cores = planner->agent_count - plan->options.devices;
    return FLITSIM_OK;
}

static bool is_within(const struct planner *planner, const struct litmus_line *line,
                      const struct script_step *step, uint64_t span_bytes)
{
    return line->buffer == step->buffer &&
           line->address / span_bytes == step->address / span_bytes &&
           (step->buffer != OWN_TARGET || line->workload == planner->workload);
}

/* `line_count` if it is none yet. */
static size_t find_line(const struct planner *planner, const struct script_step *step)
{
    const struct litmus_plan *plan = planner->plan;
    size_t index = 0;

    while (index < plan->line_count && !is_within(planner, &plan->lines[index], step, LINE_BYTES))
        index++;
    return index;
}

static void place_line(const struct scenario *scenario, size_t region, struct litmus_line *line)
{
    const struct region_spec *spec = &scenario->regions[region];

    line->owner = NO_INDEX;
    if (spec->ways != 0 && scenario->components[spec->devices[0]].kind == COMPONENT_TYPE2) {
        line->owner = spec->devices[0];
        line->device_bias = scenario->components[line->owner].accelerator.device_bias;
    }
}

static enum flitsim_status add_line(struct planner *planner, const struct script_step *step)
{
    const struct workload_spec *workload = planner->workload;
    struct litmus_plan *plan = planner->plan;
    bool own = step->buffer == OWN_TARGET;

    if (find_line(planner, step) < plan->line_count)
        return FLITSIM_OK;
    if (plan->line_count == MOST_LITMUS_LINES)
        return REFUSE(planner, step->at, "'%s' uses one line too many; verify takes at most %u",
                      step->text, MOST_LITMUS_LINES);
    if (own && workload->target.share_count != 1)
        return REFUSE(planner, workload->target.at,
                      "verify needs to know whose memory a line is; give one target, or a buffer");

    const struct buffer_spec *buffer = own ? NULL : &planner->scenario->buffers[step->buffer];
    const char *base = own ? workload->entry.name : buffer->entry.name;
    struct litmus_line *line = &plan->lines[plan->line_count++];

    line->buffer = step->buffer;
    line->workload = own ? workload : NULL;
    line->address = step->address;
    place_line(planner->scenario, own ? workload->target.shares[0].region : buffer->region, line);
    line->name = step->address == 0 && !own
                     ? base
                     : flitsim_arena_printf(planner->arena, "%s+%" PRIu64, base, step->address);
    return line->name != NULL ? FLITSIM_OK : flitsim_fail_memory(planner->err);
}

static bool is_on_one_line(const struct script_step *step)
{
    return step->verb == VERB_WAIT ||
           (step->verb == VERB_ACCESS && step->operation != OP_FLUSH_CACHE);
}

static enum flitsim_status add_lines(struct planner *planner)
{
    const struct workload_spec *workload = planner->workload;

    if (workload->script.step_count == 0)
        return REFUSE(planner, workload->entry.at,
                      "workload '%s' has no script; verify explores only scripts, so give it one "
                      "or remove it",
                      workload->entry.name);
    for (size_t i = 0; i < workload->script.step_count; i++)
        if (is_on_one_line(&workload->script.steps[i]))
            TRY(add_line(planner, &workload->script.steps[i]));
    return FLITSIM_OK;
}

/* MMIO is served by the device whose memory it is. */
static unsigned agent_for(const struct planner *planner, size_t line)
{
    const struct workload_spec *workload = planner->workload;
    bool by_core = is_host(planner, workload->agent);

    if (workload->path != PATH_IO)
        return find_agent(planner, workload->agent, by_core ? workload->core : 0);
    if (by_core)
        return find_agent(planner, planner->plan->lines[line].owner, 0);
    return find_agent(planner, flitsim_host_of(planner->scenario, workload->agent), DMA_AGENT);
}

/* A completer does with a request what the timed one does. */
static unsigned event_for(const struct workload_spec *workload, const struct script_step *step)
{
    enum operation operation = step->operation;

    if (workload->path == PATH_IO && flitsim_is_load(operation))
        operation = OP_LOAD_UNCACHED;
    else if (workload->path == PATH_IO && flitsim_is_store(operation))
        operation = workload->requests.relaxed ? OP_STORE_UNCACHED : OP_STORE;
    return flitsim_event_of(operation, step->data.size == LINE_BYTES);
}

static bool keeps_order(const struct workload_spec *workload, const struct script_step *earlier,
                        const struct script_step *later)
{
    const struct request_config *requests = &workload->requests;

    return flitsim_script_keeps_order(earlier, later, requests->ordered) ||
           (requests->ordered && requests->ordered_loads && flitsim_is_load(later->operation));
}

static enum flitsim_status add_operation(struct planner *planner, const struct script_step *step,
                                         size_t line, unsigned event)
{
    struct litmus_plan *plan = planner->plan;

    if (plan->operation_count == MOST_LITMUS_OPERATIONS)
        return REFUSE(planner, step->at,
                      "'%s' is one operation too many; verify takes at most %u in all scripts, "
                      "with repeats unrolled",
                      step->text, MOST_LITMUS_OPERATIONS);

    uint64_t bit = UINT64_C(1) << plan->operation_count;
    struct litmus_operation *operation = &plan->operations[plan->operation_count];

    *operation = (struct litmus_operation){
        .workload = planner->workload,
        .step = step,
        .agent = (uint8_t)agent_for(planner, line),
        .line = (uint8_t)line,
        .event = (uint8_t)event,
        .slot = (uint8_t)__builtin_popcountll(plan->observed),
        .earlier = planner->earlier,
        .after = planner->fenced,
    };
    for (size_t i = 0; i < plan->operation_count && is_on_one_line(step); i++)
        if ((planner->earlier >> i & 1) &&
            keeps_order(planner->workload, plan->operations[i].step, step))
            operation->after |= UINT64_C(1) << i;
    if (step->verb == VERB_ACCESS &&
        (flitsim_is_load(step->operation) || step->operation == OP_ATOMIC))
        plan->observed |= bit;
    if (planner->workload->path == PATH_IO)
        plan->on_io |= bit;
    plan->lines[line].operations |= bit;
    plan->agent_operations[operation->agent] |= bit;
    plan->operation_count++;
    planner->earlier |= bit;
    return FLITSIM_OK;
}

/* One stage of a flip or of flush-cache: an event on every line concerned, and then a fence. */
static enum flitsim_status add_stage(struct planner *planner, const struct script_step *step,
                                     unsigned event)
{
    for (size_t i = 0; i < planner->plan->line_count; i++) {
        const struct litmus_line *line = &planner->plan->lines[i];
        bool own = line->owner == planner->workload->agent;

        if (step->verb == VERB_FLIP ? own && is_within(planner, line, step, BIAS_PAGE_BYTES)
                                    : !own || event == EVICT)
            TRY(add_operation(planner, step, i, event));
    }
    planner->fenced = planner->earlier;
    return FLITSIM_OK;
}

/* A delay orders nothing, since all else may take longer still. */
static enum flitsim_status add_step(struct planner *planner, const struct script_step *step)
{
    if (flitsim_script_drains(step))
        planner->fenced = planner->earlier;
    if (is_on_one_line(step))
        return add_operation(planner, step, find_line(planner, step),
                             event_for(planner->workload, step));
    if (step->verb == VERB_ACCESS) {
        TRY(add_stage(planner, step, EVICT));
        return add_stage(planner, step, ALL_FLUSHED);
    }
    if (step->verb != VERB_FLIP)
        return FLITSIM_OK;
    if (step->operation == OP_SET_DEVICE_BIAS)
        TRY(add_stage(planner, step, RECLAIM));
    return add_stage(planner, step, NO_EVENT);
}

static enum flitsim_status unroll(struct planner *planner)
{
    struct script_cursor cursor = { 0 };

    planner->earlier = planner->fenced = 0;
    for (unsigned count = 0;; count++) {
        const struct script_step *step = flitsim_script_next(&planner->workload->script, &cursor);

        if (step == NULL)
            return FLITSIM_OK;
        if (count == MOST_UNROLLED_STEPS)
            return REFUSE(planner, step->at,
                          "the script runs more than %u steps, too many for verify; repeat less",
                          MOST_UNROLLED_STEPS);
        TRY(add_step(planner, step));
    }
}

static enum flitsim_status for_each_script(struct planner *planner,
                                           enum flitsim_status (*pass)(struct planner *))
{
    for (size_t i = 0; i < planner->scenario->workload_count; i++) {
        planner->workload = &planner->scenario->workloads[i];
        if (i == MOST_LITMUS_SCRIPTS)
            return REFUSE(planner, planner->workload->entry.at,
                          "'%s' is one workload too many; verify takes at most %u",
                          planner->workload->entry.name, MOST_LITMUS_SCRIPTS);
        TRY(pass(planner));
    }
    return FLITSIM_OK;
}

static enum flitsim_status add_flaw(struct planner *planner, const struct flaw *any,
                                    struct location at)
{
    struct line_options *options = &planner->plan->options;
    const struct coherence_flaw *flaw = flitsim_as_coherence_flaw(any);

    if (flitsim_is_order_flaw(any)) {
        planner->plan->order_flaw = any;
        return FLITSIM_OK;
    }
    if (flaw == NULL)
        return REFUSE(planner, at,
                      "'%s' is no coherence flaw, so verify cannot model it; remove it", any->name);
    for (size_t i = 0; i < options->flaw_count; i++)
        if (options->flaws[i] == flaw)
            return FLITSIM_OK;
    if (options->flaw_count == MOST_LINE_FLAWS)
        return REFUSE(planner, at, "verify takes at most %u flaws; use fewer", MOST_LINE_FLAWS);
    options->flaws[options->flaw_count++] = flaw;
    return FLITSIM_OK;
}

static void build_systems(const struct planner *planner)
{
    struct litmus_plan *plan = planner->plan;

    plan->options.requests = ALL_REQUESTS;
    plan->options.snoop_filter = true;
    for (struct litmus_line *line = plan->lines; line < plan->lines + plan->line_count; line++) {
        flitsim_line_system_init(&line->system, &plan->options);
        memcpy(line->system.names, plan->agent_names, sizeof(plan->agent_names));
        if (line->owner != NO_INDEX)
            line->system.owner = find_agent(planner, line->owner, 0);
    }
}

static enum flitsim_status refuse_genz(struct planner *planner)
{
    for (size_t i = 0; i < planner->scenario->component_count; i++) {
        const struct component_spec *component = &planner->scenario->components[i];

        if (flitsim_is_genz(component->kind))
            return REFUSE(planner, component->entry.at,
                          "'%s' is a Gen-Z component, and verify explores only CXL coherence; "
                          "remove it, or use `flitsim run`",
                          component->entry.name);
    }
    return FLITSIM_OK;
}

enum flitsim_status flitsim_litmus_plan(const struct scenario *scenario, const struct flaw *flaw,
                                        struct arena *arena, struct litmus_plan *plan,
                                        flitsim_error **err)
{
    struct planner planner = { .scenario = scenario, .plan = plan, .arena = arena, .err = err };

    TRY(refuse_genz(&planner));
    if (flaw != NULL)
        TRY(add_flaw(&planner, flaw, NOWHERE));
    for (size_t i = 0; i < scenario->component_count; i++)
        for (size_t k = 0; k < scenario->components[i].flaw_count; k++)
            TRY(add_flaw(&planner, scenario->components[i].flaws[k],
                         scenario->components[i].entry.at));
    TRY(for_each_script(&planner, add_lines));
    if (plan->line_count == 0)
        return REFUSE(&planner, NOWHERE,
                      "no script of the scenario uses a line, so there is nothing to verify");
    TRY(add_agents(&planner));
    TRY(for_each_script(&planner, unroll));
    build_systems(&planner);
    return flitsim_litmus_plan_routes(plan, scenario, flaw, arena) ? FLITSIM_OK
                                                                   : flitsim_fail_memory(err);
}
