#include "report/genz/trail.h"

#include "report/usage.h"

#define SAMPLED_TAGS 16U

static void cross_p2p_link(const struct system *system, size_t link, size_t from,
                           struct trail *trail)
{
    const struct genz_end *ends = system->scenario->genz_links[link].ends;
    const struct genz_end *end = &ends[ends[0].component != from];

    trail->hops[0] = &system->components[from].genz->interfaces[end->interface];
    trail->hop_count = trail->choices = flitsim_genz_link_is_up(system->genz_links[link]);
}

/* The choices go round and round. */
static size_t count_choices(struct genz_component *source, const struct genz_fields *fields)
{
    const struct genz_interface *first = flitsim_genz_route(source, fields, 0);
    unsigned count = 1;

    while (flitsim_genz_route(source, fields, count) != first)
        count++;
    return count;
}

void flitsim_follow_trail(const struct system *system, size_t from, size_t to, uint16_t tag,
                          struct trail *trail)
{
    struct genz_component *source = system->components[from].genz;
    const struct genz_component *goal = system->components[to].genz;
    size_t p2p_link = flitsim_p2p_link(system->scenario, from, to);
    uint32_t gcid = flitsim_system_gcid(system, to, 0);
    struct genz_fields fields = { .ocl = OCL_CORE64, .tag = tag };

    trail->hop_count = trail->choices = 0;
    if (p2p_link != NO_INDEX) {
        cross_p2p_link(system, p2p_link, from, trail);
        return;
    }
    if (gcid == GENZ_NO_GCID)
        return;
    flitsim_genz_address(source, &fields, gcid);

    const struct genz_interface *egress = flitsim_genz_route(source, &fields, 0);

    for (size_t count = 0; egress != NULL && count < MOST_HOPS; count++) {
        const struct genz_interface *ingress = flitsim_genz_peer_of(egress);

        trail->hops[count] = egress;
        if (ingress->component == goal) {
            trail->hop_count = count + 1;
            trail->choices = count_choices(source, &fields);
            return;
        }
        egress = flitsim_genz_switch_egress(ingress, &fields);
    }
}

struct hop_visit {
    const struct system *system;
    size_t agent;
    void (*visit)(void *context, const struct genz_interface *hop, enum direction direction);
    void *context;
};

static void visit_way(const struct hop_visit *job, size_t from, size_t to, enum direction direction)
{
    bool spread = job->system->scenario->genz_conventions.route_choice == ROUTE_SPREAD;
    struct trail trail;

    for (unsigned tag = 0; tag < (spread ? SAMPLED_TAGS : 1); tag++) {
        flitsim_follow_trail(job->system, from, to, (uint16_t)tag, &trail);
        for (size_t i = 0; i < trail.hop_count; i++)
            job->visit(job->context, trail.hops[i], direction);
    }
}

static void visit_both_ways(void *context, size_t memory)
{
    const struct hop_visit *job = context;

    if (job->system->components[memory].genz_memory == NULL)
        return;
    visit_way(job, job->agent, memory, DOWN);
    visit_way(job, memory, job->agent, UP);
}

void flitsim_visit_hops(const struct system *system, size_t workload,
                        void (*visit)(void *context, const struct genz_interface *hop,
                                      enum direction direction),
                        void *context)
{
    struct hop_visit job = { system, system->scenario->workloads[workload].agent, visit, context };

    flitsim_visit_parts(system, workload, visit_both_ways, &job);
}
