#include "report/evidence.h"

/* Shares of a link's time. Replays matter on a busy link. On any link it matters when retry takes
 * far more than the sixteenth that acknowledgments can, as it does once requests time out. */
#define MANY_REPLAYS 0.05
#define MUCH_RETRY 0.15

static void consider_retry(struct evidence *evidence, const struct link *link,
                           const struct link_usage *usage)
{
    double share = usage->replayed_flits + usage->control_flits;
    bool matters =
        share > MUCH_RETRY || (usage->replayed_flits > MANY_REPLAYS && usage->flits > BUSY);

    if (matters && link->config.bit_error_rate > 0 && share > evidence->retry_share) {
        evidence->noisiest = link;
        evidence->retry_share = share < 1 ? share : 1; /* a replayed control flit counts twice */
    }
}

static void consider_link(void *context, size_t index)
{
    struct evidence *evidence = context;
    const struct link *link = evidence->system->links[index];
    const struct usage *usage = flitsim_link_usage(evidence->system, evidence->usages, index);

    for (size_t direction = 0; direction < DIRECTION_COUNT; direction++) {
        consider_retry(evidence, link, &usage->link[direction]);
        if (usage->link[direction].slots >= evidence->slots[direction]) {
            evidence->slots[direction] = usage->link[direction].slots;
            evidence->senders[direction] = &link->ports[direction];
        }
    }
    if (usage->recovery > evidence->recovery_share) {
        evidence->most_stopped = link;
        evidence->recovery_share = usage->recovery;
    }
}

static void consider_home(struct evidence *evidence, size_t component)
{
    const struct system *system = evidence->system;
    size_t host = flitsim_host_of(system->scenario, component);

    if (flitsim_is_behind_a_switch(system->scenario, component) &&
        system->components[component].accelerator == NULL)
        host = flitsim_host_of(system->scenario, evidence->spec->agent);

    const struct socket *home = system->components[host].socket;

    if (evidence->home == NULL || home->stats.requests > evidence->home->stats.requests)
        evidence->home = home;
}

static void consider(void *context, size_t component)
{
    struct evidence *evidence = context;
    const struct usage *usage = &evidence->usages[component];
    const struct type3_queue *queue = flitsim_queue_of(&evidence->system->components[component]);

    if (evidence->media == NULL || usage->media_busy > evidence->media->media_busy) {
        evidence->media = usage;
        evidence->media_owner = evidence->system->scenario->components[component].entry.name;
    }
    if (queue != NULL && (evidence->fullest_queue == NULL || queue->most_queued == queue->depth))
        evidence->fullest_queue = queue;
    if (evidence->spec->coherent)
        consider_home(evidence, component);
}

struct evidence flitsim_evidence(const struct system *system, const struct usage *usages,
                                 size_t index)
{
    const struct scenario *scenario = system->scenario;
    const struct workload *workload = system->workloads[index];
    const struct access_stats *kinds = workload->stats.kinds;
    struct evidence evidence = {
        .system = system,
        .usages = usages,
        .workload = workload,
        .agent = scenario->components[scenario->workloads[index].agent].entry.name,
        .spec = &scenario->workloads[index],
    };

    for (size_t stage = 0; stage < STAGE_COUNT; stage++) {
        double mean_ns = ((double)kinds[0].stages_ps[stage] + (double)kinds[1].stages_ps[stage]) /
                         (double)flitsim_stats_accesses(&workload->stats) / (double)NS;
        evidence.latency_ns += mean_ns;
        if (flitsim_stages[stage].is_wait || stage == STAGE_SNOOPS)
            evidence.wait_ns[stage] = mean_ns;
        else
            evidence.service_ns += mean_ns;
    }
    flitsim_visit_parts(system, index, consider, &evidence);
    flitsim_visit_links(system, index, consider_link, &evidence);
    if (system->components[evidence.spec->agent].genz != NULL)
        flitsim_gather_genz_evidence(&evidence, index);
    return evidence;
}
