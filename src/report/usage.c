#include "report/usage.h"

#include <stdlib.h>

#include "report/genz/trail.h"

uint64_t flitsim_reached_ps(const struct system *system)
{
    return system->end_ps != NEVER ? system->end_ps : flitsim_now(&system->sim);
}

/* NULL for a share that holds no page. */
static const struct region_spec *region_of(const struct system *system, const struct share *share)
{
    return share->pages > 0 ? &system->scenario->regions[share->zone - system->zones] : NULL;
}

static size_t whole_of(const struct scenario *scenario, size_t device)
{
    return scenario->components[device].whole != NO_INDEX ? scenario->components[device].whole
                                                          : device;
}

/* A guest may use all that its host has. */
static bool is_guests_slot(const struct scenario *scenario, size_t workload, size_t slot)
{
    return flitsim_is_guest(scenario, workload) &&
           scenario->slots[slot].host == scenario->workloads[workload].agent;
}

void flitsim_visit_parts(const struct system *system, size_t workload,
                         void (*visit)(void *context, size_t component), void *context)
{
    const struct scenario *scenario = system->scenario;
    const struct placement *placement = system->workloads[workload]->setup.placement;
    size_t agent = scenario->workloads[workload].agent;

    if (flitsim_is_device(scenario->components[agent].kind))
        visit(context, agent);
    for (size_t i = 0; i < scenario->slot_count; i++)
        if (is_guests_slot(scenario, workload, i) &&
            scenario->components[scenario->slots[i].device].kind == COMPONENT_TYPE3)
            visit(context, whole_of(scenario, scenario->slots[i].device));
    for (size_t i = 0; i < placement->share_count; i++) {
        const struct region_spec *region = region_of(system, &placement->shares[i]);

        if (region != NULL && region->ways == 0)
            visit(context, region->host);
        for (size_t way = 0; region != NULL && way < region->ways; way++)
            visit(context, whole_of(scenario, region->devices[way]));
    }
}

static void visit_way_up(const struct scenario *scenario, size_t slot,
                         void (*visit)(void *context, size_t link), void *context)
{
    for (; slot != NO_INDEX; slot = scenario->slots[slot].parent)
        visit(context, scenario->slots[slot].link);
}

void flitsim_visit_links(const struct system *system, size_t workload,
                         void (*visit)(void *context, size_t link), void *context)
{
    const struct scenario *scenario = system->scenario;
    const struct placement *placement = system->workloads[workload]->setup.placement;

    visit_way_up(scenario, scenario->components[scenario->workloads[workload].agent].slot, visit,
                 context);
    for (size_t i = 0; i < scenario->slot_count; i++)
        if (is_guests_slot(scenario, workload, i))
            visit(context, scenario->slots[i].link);
    for (size_t i = 0; i < placement->share_count; i++) {
        const struct region_spec *region = region_of(system, &placement->shares[i]);

        if (region == NULL || flitsim_is_genz_region(scenario, region))
            continue;
        for (size_t way = 0; way < region->ways; way++)
            visit_way_up(scenario, region->slots[way], visit, context);
    }
}

struct workload_span {
    struct usage *usages;
    struct span span;
    bool uses_io;
};

static void widen(struct span *span, struct span by)
{
    span->from_ps = span->to_ps == 0 ? by.from_ps : min_u64(span->from_ps, by.from_ps);
    span->to_ps = max_u64(span->to_ps, by.to_ps);
}

static void widen_span(void *context, size_t index)
{
    const struct workload_span *workload = context;

    widen(&workload->usages[index].span, workload->span);
    workload->usages[index].serves_io |= workload->uses_io;
}

static void widen_traffic(void *context, const struct genz_interface *hop, enum direction direction)
{
    const struct workload_span *workload = context;

    (void)direction;
    widen(&workload->usages[flitsim_index_of(hop->component)].traffic, workload->span);
}

/* Work is counted when it starts, and some follows the last access, so it can exceed the span. */
static double share_of_span(struct span span, double busy_ps)
{
    if (span.to_ps <= span.from_ps)
        return 0;
    double share = busy_ps / (double)(span.to_ps - span.from_ps);
    return share < 1 ? share : 1;
}

static double add_share(double share, struct span span, double busy_ps)
{
    share += share_of_span(span, busy_ps);
    return share < 1 ? share : 1;
}

static struct span whole_run(const struct system *system)
{
    return (struct span){ system->sim.zero_ps, flitsim_reached_ps(system) };
}

/* CXL.io that serves no workload is software's, such as for a reset, and is not bound to their
 * time. */
static struct link_usage link_usage(const struct system *system, const struct usage *usage,
                                    const struct port *sender)
{
    const struct flit_stats *sent = &sender->stats;
    const struct packer_stats *packed = &sender->packer.stats;
    struct span span = usage->span;
    struct span io_span = usage->serves_io ? span : whole_run(system);
    double flit_ps = flitsim_port_flit_ps(sender);
    double slot_ps = flit_ps / FLIT_SLOTS;
    double io = share_of_span(io_span, (double)sent->io_flits * flit_ps);
    double io_data =
        share_of_span(io_span, (double)sender->io->stats.payload_bytes / CHUNK_BYTES * slot_ps);

    return (struct link_usage){
        .flits = add_share(io, span, (double)(sent->flits - sent->io_flits) * flit_ps),
        .replayed_flits = share_of_span(span, (double)sent->replayed_flits * flit_ps),
        .control_flits = share_of_span(span, (double)sent->control_flits * flit_ps),
        .slots =
            add_share(io, span, (double)(packed->header_slots + packed->chunk_slots) * slot_ps),
        .data_slots = add_share(io_data, span, (double)packed->chunk_slots * slot_ps),
    };
}

static const struct media *media_of(const struct component *part)
{
    if (part->accelerator != NULL && part->accelerator->memory != NULL)
        return part->accelerator->memory->media;
    if (part->type3 != NULL)
        return part->type3->media;
    if (part->mld != NULL)
        return part->mld->media->whole;
    if (part->genz_memory != NULL)
        return part->genz_memory->media;
    if (part->genz_requester != NULL && part->genz_requester->local != NULL)
        return part->genz_requester->local->media;
    return part->host != NULL ? part->host->local.media : NULL;
}

const struct type3_queue *flitsim_queue_of(const struct component *part)
{
    if (part->mld != NULL)
        return &part->mld->queue;
    return part->type3 != NULL ? part->type3->queue : NULL;
}

static void measure_media(struct usage *usage, const struct media *media)
{
    if (media != NULL)
        media->stats(media, &usage->media);
    usage->media_busy = share_of_span(usage->span, (double)usage->media.busy_ps);
}

static void measure_link(const struct system *system, struct usage *usage, const struct link *link)
{
    for (size_t i = 0; i < DIRECTION_COUNT; i++)
        usage->link[i] = link_usage(system, usage, &link->ports[i]);
    usage->recovery =
        share_of_span(usage->span, (double)(link->stats.retrains + link->stats.l1_entries) *
                                       (double)link->config.retrain_time_ps);
}

const struct pipe *flitsim_socket_pipe(const struct system *system,
                                       const struct socket_link_spec *link, size_t from)
{
    const struct socket *to = system->components[link->hosts[1 - from]].socket;

    return &system->components[link->hosts[from]].socket->links[to->number];
}

double flitsim_pipe_usage(const struct system *system, const struct pipe *pipe)
{
    return share_of_span(whole_run(system), pipe->busy_ps);
}

double flitsim_port_usage(const struct system *system, const struct usage *usages,
                          const struct genz_port *port)
{
    const struct genz_interface *interface = port->user.part;
    struct span near = usages[flitsim_index_of(interface->component)].traffic;
    struct span far = usages[flitsim_index_of(flitsim_genz_peer_of(interface)->component)].traffic;
    struct span both = { max_u64(near.from_ps, far.from_ps), min_u64(near.to_ps, far.to_ps) };

    /* Managers and events are not bound to the workloads' time. */
    uint64_t control_ps = min_u64(port->stats.control_ps, port->stats.busy_ps);
    double share = share_of_span(both.from_ps < both.to_ps ? both : whole_run(system),
                                 (double)(port->stats.busy_ps - control_ps));

    return add_share(share, whole_run(system), (double)control_ps);
}

struct usage *flitsim_usage(const struct system *system)
{
    const struct scenario *scenario = system->scenario;
    struct usage *usages =
        calloc(scenario->component_count + scenario->link_count, sizeof(*usages));

    for (size_t i = 0; usages != NULL && i < scenario->workload_count; i++) {
        const struct workload *workload = system->workloads[i];
        bool over = workload->exhausted && flitsim_workload_in_flight(workload) == 0 &&
                    workload->stats.last_ps != 0;
        struct workload_span span = {
            usages,
            { workload->start_ps, over ? workload->stats.last_ps : flitsim_reached_ps(system) },
            scenario->workloads[i].path == PATH_IO || scenario->workloads[i].ats,
        };

        flitsim_visit_parts(system, i, widen_span, &span);
        flitsim_visit_hops(system, i, widen_traffic, &span);
        span.usages += scenario->component_count;
        flitsim_visit_links(system, i, widen_span, &span);
    }
    for (size_t i = 0; usages != NULL && i < scenario->component_count; i++)
        measure_media(&usages[i], media_of(&system->components[i]));
    for (size_t i = 0; usages != NULL && i < scenario->link_count; i++)
        measure_link(system, &usages[scenario->component_count + i], system->links[i]);
    return usages;
}
