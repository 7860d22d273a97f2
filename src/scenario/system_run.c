/* Runs a built system, and makes the checks that need it at rest. */
#include "scenario/system.h"

#include <inttypes.h>

#include "cxl/host/home.h"

/* Returns the domain and the line, if a Home agent is stuck on one. */
static struct domain *describe_waits(const struct system *system, struct text *waits,
                                     uint64_t *address)
{
    struct domain *stuck = NULL;

    for (size_t i = 0; i < system->scenario->link_count; i++) {
        flitsim_link_describe_waits(system->links[i], waits);
        if (system->root_ports[i] != NULL)
            flitsim_root_port_describe_waits(system->root_ports[i], waits);
    }
    for (size_t i = 0; i < system->scenario->component_count; i++) {
        const struct component *part = &system->components[i];
        if (part->cxl_switch != NULL)
            flitsim_switch_describe_waits(part->cxl_switch, waits);
        if (part->accelerator != NULL)
            flitsim_agent_describe_waits(part->accelerator->agent, waits);
        if (stuck == NULL && part->socket != NULL &&
            flitsim_home_describe_waits(part->socket->domain, waits, address))
            stuck = part->socket->domain;
    }
    return stuck;
}

/* Nothing moves, so a request or an event that is still open never completes. */
static void check_progress(struct system *system)
{
    const struct scenario *scenario = system->scenario;
    const char *first_stuck = NULL;
    struct text waits = { 0 };
    uint64_t address = 0;

    for (size_t i = 0; i < scenario->workload_count; i++) {
        uint64_t open = flitsim_workload_in_flight(system->workloads[i]);
        const char *name = scenario->workloads[i].entry.name;
        if (open == 0)
            continue;
        flitsim_text_printf(&waits, "%s%s waits for %" PRIu64 " requests",
                            first_stuck != NULL ? "; " : "", name, open);
        first_stuck = first_stuck != NULL ? first_stuck : name;
    }
    for (size_t i = 0; i < scenario->event_count; i++) {
        const char *name = scenario->events[i].entry.name;
        if (!system->events[i].outcome.running)
            continue;
        flitsim_text_printf(&waits, "%sthe event %s never ends", first_stuck != NULL ? "; " : "",
                            name);
        first_stuck = first_stuck != NULL ? first_stuck : name;
    }
    if (first_stuck == NULL)
        return;

    struct domain *domain = describe_waits(system, &waits, &address);
    struct violation *violation = flitsim_violation(&system->sim, "progress", first_stuck,
                                                    "deadlock: %s", flitsim_text_string(&waits));
    if (domain != NULL)
        flitsim_monitor_illustrate(&domain->monitor, violation, address);
    if (waits.failed)
        flitsim_halt_memory(&system->sim);
    flitsim_text_free(&waits);
}

static void halt_as_too_long(struct system *system)
{
    flitsim_error *error = NULL;

    flitsim_error_set(&error, NOWHERE,
                      "the run passes the limit of %" PRIu64
                      " s of simulated time; shorten it, or end it with `until`",
                      MAX_TIME_PS / SECOND);
    flitsim_halt(&system->sim, FLITSIM_ERR_SCENARIO, error);
}

static void finish_if_over(struct system *system, uint64_t reached_ps)
{
    const struct scenario *scenario = system->scenario;
    uint64_t next_ps = flitsim_clock_next_ps(&system->sim.clock);
    uint64_t last_ps = min_u64(scenario->until_ps, MAX_TIME_PS);

    if (system->sim.clock.halted) {
        system->end_ps = flitsim_now(&system->sim);
    } else if (next_ps == NEVER) {
        for (size_t i = 0; i < scenario->link_count; i++)
            flitsim_link_audit(system->links[i]);
        for (size_t i = 0; i < scenario->genz_link_count; i++)
            flitsim_genz_link_audit(system->genz_links[i]);
        check_progress(system);
        system->end_ps = flitsim_now(&system->sim);
    } else if (next_ps - system->sim.zero_ps > last_ps && reached_ps >= last_ps) {
        if (scenario->until_ps == UNLIMITED)
            halt_as_too_long(system);
        else
            system->end_ps = system->sim.zero_ps + last_ps;
    }
}

/* A feed must not keep records for a workload that has stopped. */
static void leave_feeds(struct system *system)
{
    for (size_t i = 0; i < system->scenario->workload_count; i++)
        if (system->readers[i] != NULL &&
            (system->workloads[i]->exhausted || system->end_ps != NEVER))
            flitsim_feed_leave(system->readers[i]);
}

enum flitsim_status flitsim_system_run(struct system *system, uint64_t until_ps, uint64_t limit,
                                       flitsim_error **err)
{
    struct sim *sim = &system->sim;

    until_ps = min_u64(until_ps, min_u64(system->scenario->until_ps, MAX_TIME_PS));
    if (system->end_ps == NEVER)
        flitsim_clock_run(&sim->clock, system->sim.zero_ps + until_ps, limit);
    if (system->end_ps == NEVER && sim->status == FLITSIM_OK)
        finish_if_over(system, until_ps);
    leave_feeds(system);
    if (sim->status != FLITSIM_OK)
        flitsim_error_copy(err, sim->error);
    return sim->status;
}

bool flitsim_system_has_work(const struct system *system, uint64_t until_ps)
{
    uint64_t next_ps = flitsim_clock_next_ps(&system->sim.clock);

    return system->end_ps == NEVER &&
           (next_ps == NEVER || next_ps - system->sim.zero_ps <= until_ps ||
            until_ps >= min_u64(system->scenario->until_ps, MAX_TIME_PS));
}
