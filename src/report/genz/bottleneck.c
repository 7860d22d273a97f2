/* The limits that only a Gen-Z workload can meet, and the evidence for them. */
#include <inttypes.h>

#include "report/bottleneck_internal.h"
#include "report/genz/trail.h"

/* Of its packets: a port that waits for credits after this share is short of them. */
#define MANY_STALLS 0.01

static double share_of_packets(const struct genz_port *port, uint64_t count)
{
    return (double)count / (double)max_u64(port->stats.packets, 1);
}

static double stall_share(const struct genz_port *port)
{
    return port != NULL ? share_of_packets(port, port->stats.credit_stalls) : 0;
}

static double error_share(const struct genz_port *port)
{
    return port != NULL ? share_of_packets(port, port->stats.crc_errors) : 0;
}

/* A shortage of credits spreads backward, so the last link that has it is its source. */
static void consider_hop(void *context, const struct genz_interface *hop, enum direction direction)
{
    struct evidence *evidence = context;
    struct genz_evidence *genz = &evidence->genz;
    const struct genz_port *port = hop->port;
    double busy = flitsim_port_usage(evidence->system, evidence->usages, port);

    if (busy >= evidence->slots[direction]) {
        evidence->slots[direction] = busy;
        genz->busiest[direction] = port;
    }
    if (stall_share(port) > MANY_STALLS)
        genz->stalled[direction] = port;
    if (error_share(port) > error_share(genz->noisiest))
        genz->noisiest = port;
}

static uint64_t rnr_naks_of(const struct genz_memory *memory)
{
    return memory != NULL ? flitsim_rnr_naks(memory->component->stats.reasons_sent) : 0;
}

static void consider_memory(void *context, size_t component)
{
    struct evidence *evidence = context;
    const struct genz_memory *memory = evidence->system->components[component].genz_memory;

    if (rnr_naks_of(memory) > rnr_naks_of(evidence->genz.least_ready))
        evidence->genz.least_ready = memory;
}

void flitsim_gather_genz_evidence(struct evidence *evidence, size_t workload)
{
    evidence->genz.requester = evidence->system->components[evidence->spec->agent].genz;
    flitsim_visit_hops(evidence->system, workload, consider_hop, evidence);
    flitsim_visit_parts(evidence->system, workload, consider_memory, evidence);
}

bool flitsim_blame_genz_link(const struct evidence *evidence, enum direction direction,
                             struct bottleneck *found)
{
    const struct genz_port *sender = evidence->genz.busiest[direction];

    return flitsim_conclude(found, "link", sender->link->name,
                            "link %s from %s to %s, which is %u%% busy", sender->link->name,
                            sender->user.name, sender->peer->user.name,
                            flitsim_percent(evidence->slots[direction]));
}

bool flitsim_blame_genz_wait(const struct evidence *evidence, enum direction direction,
                             struct bottleneck *found)
{
    const struct genz_port *stalled = evidence->genz.stalled[direction];

    if (stalled == NULL || evidence->slots[direction] >= BUSY)
        return flitsim_blame_genz_link(evidence, direction, found);
    flitsim_conclude(found, "credits", stalled->link->name,
                     "the credits of link %s, %" PRIu64 " a channel", stalled->link->name,
                     stalled->link->config.credits);
    return flitsim_add_wait(evidence, direction == DOWN ? STAGE_DOWN_WAIT : STAGE_UP_WAIT, found);
}

/* Whether they account for most of the time in which requests waited to be sent again. */
static bool timeouts_prevail(const struct evidence *evidence)
{
    const struct genz_component *requester = evidence->genz.requester;
    const struct access_stats *kinds = evidence->workload->stats.kinds;
    double waited_ps =
        (double)kinds[0].stages_ps[STAGE_RETRY_WAIT] + (double)kinds[1].stages_ps[STAGE_RETRY_WAIT];
    double timeouts_ps = (double)requester->requests.stats.timeouts *
                         (double)flitsim_genz_timer_ps(requester, CORE_LLMUTO);

    return timeouts_ps > waited_ps / 2 ||
           requester->requests.stats.timeouts > requester->requests.stats.retransmissions / 2;
}

static void blame_losses(const struct evidence *evidence, struct bottleneck *found)
{
    const struct genz_port *noisiest = evidence->genz.noisiest;

    if (noisiest != NULL)
        flitsim_conclude(found, "retries", noisiest->link->name,
                         "bit errors on link %s; each lost packet costs %s a time-out",
                         noisiest->link->name, evidence->agent);
    else
        flitsim_conclude(found, "timeouts", evidence->agent,
                         "requests that %s sends again after a time-out", evidence->agent);
}

static void blame_rnr(const struct genz_memory *memory, struct bottleneck *found)
{
    const char *name = memory->component->name;

    if (memory->stats.most_queued == memory->config->queue_depth)
        flitsim_conclude(found, "device-queue", name,
                         "the %" PRIu64 "-request queue of %s, which turns requests away with RNR "
                         "NAKs",
                         memory->config->queue_depth, name);
    else
        flitsim_conclude(found, "not-ready", name, "the RNR NAKs of %s, though its queue has room",
                         name);
}

bool flitsim_blame_retransmissions(const struct evidence *evidence, struct bottleneck *found)
{
    const struct genz_memory *memory = evidence->genz.least_ready;

    if (!flitsim_is_long(evidence, evidence->wait_ns[STAGE_RETRY_WAIT]))
        return false;
    if (timeouts_prevail(evidence))
        blame_losses(evidence, found);
    else if (memory == NULL)
        flitsim_conclude(found, "not-ready", evidence->agent,
                         "requests that %s sends again after a transient Reason", evidence->agent);
    else if (evidence->media->media_busy >= BUSY)
        return flitsim_blame_media(evidence, found);
    else
        blame_rnr(memory, found);
    return flitsim_add_wait(evidence, STAGE_RETRY_WAIT, found);
}
