#include "report/bottleneck.h"

#include <inttypes.h>

/* A link is full when this share of its slots is used. */
#define FULL 0.9
/* A wait matters when it adds this share to the time that an access takes without waiting. */
#define LONG_WAIT 0.25
/* A workload keeps its own pace when it takes at most this much longer than that pace allows. */
#define ON_PACE 1.05
/* Retry matters when it takes this share of the flits. */
#define MANY_REPLAYS 0.05

struct evidence {
    const struct system *system;
    const struct usage *usages;
    const struct workload *workload;
    const char *agent;
    double wait_ns[STAGE_COUNT]; /* mean, of each stage */
    double service_ns;           /* of the stages that are not waits */
    double latency_ns;

    /* The busiest of what the workload uses. */
    const struct port *senders[DIRECTION_COUNT];
    struct link_usage links[DIRECTION_COUNT];
    const char *media_owner;
    const struct usage *media;
    const struct type3 *fullest_device;
};

static unsigned percent(double share)
{
    return (unsigned)(share * 100 + 0.5);
}

static uint64_t whole(double value)
{
    return (uint64_t)(value + 0.5);
}

static void consider_device(struct evidence *evidence, const struct type3 *device,
                            const struct usage *usage)
{
    if (evidence->fullest_device == NULL || device->stats.most_queued == device->config.queue_depth)
        evidence->fullest_device = device;
    for (size_t direction = 0; direction < DIRECTION_COUNT; direction++) {
        const struct link_usage *link = &usage->link[direction];
        const struct link_usage *best = &evidence->links[direction];

        if (link->slots + link->replayed_flits >= best->slots + best->replayed_flits) {
            evidence->links[direction] = *link;
            evidence->senders[direction] = &device->port->link->ports[direction];
        }
    }
}

static void consider(void *context, size_t component)
{
    struct evidence *evidence = context;
    const struct usage *usage = &evidence->usages[component];

    if (evidence->media == NULL || usage->media_busy > evidence->media->media_busy) {
        evidence->media = usage;
        evidence->media_owner = evidence->system->scenario->components[component].entry.name;
    }
    if (evidence->system->components[component].type3 != NULL)
        consider_device(evidence, evidence->system->components[component].type3, usage);
}

static struct evidence gather(const struct system *system, const struct usage *usages, size_t index)
{
    const struct scenario *scenario = system->scenario;
    const struct workload *workload = system->workloads[index];
    const struct access_stats *kinds = workload->stats.kinds;
    struct evidence evidence = {
        .system = system,
        .usages = usages,
        .workload = workload,
        .agent = scenario->components[scenario->workloads[index].agent].entry.name,
    };

    for (size_t stage = 0; stage < STAGE_COUNT; stage++) {
        double mean_ns = ((double)kinds[0].stages_ps[stage] + (double)kinds[1].stages_ps[stage]) /
                         (double)flitsim_stats_accesses(&workload->stats) / (double)NS;
        evidence.latency_ns += mean_ns;
        if (flitsim_stages[stage].is_wait)
            evidence.wait_ns[stage] = mean_ns;
        else
            evidence.service_ns += mean_ns;
    }
    flitsim_visit_memories(system, index, consider, &evidence);
    return evidence;
}

/* Returns true, for the rule that has found the bottleneck. */
PRINTF_LIKE(4, 5)
static bool conclude(struct bottleneck *found, const char *kind, const char *part,
                     const char *format, ...)
{
    va_list args;

    found->kind = kind;
    found->part = part;
    va_start(args, format);
    flitsim_text_vprintf(&found->sentence, format, args);
    va_end(args);
    return true;
}

/* The mean wait in a stage, in whole nanoseconds, or zero if it is too short to matter. */
static uint64_t long_wait_ns(const struct evidence *evidence, enum stage stage)
{
    double wait_ns = evidence->wait_ns[stage];

    return wait_ns > LONG_WAIT * evidence->service_ns ? whole(wait_ns) : 0;
}

/* The rules */

static bool own_pace(const struct evidence *evidence, struct bottleneck *found)
{
    const struct workload *workload = evidence->workload;
    const struct workload_stats *stats = &workload->stats;
    const char *name = workload->setup.name;
    double run_time_ps = (double)flitsim_stats_run_time_ps(stats);

    if (workload->pace == PACE_CORE) {
        if (run_time_ps > ON_PACE * (double)stats->instructions * workload->core.instruction_ps)
            return false;
        return conclude(found, "core", evidence->agent,
                        "The core of %s is the limit: it seldom waits for memory.",
                        evidence->agent);
    }
    double behind_ps =
        (double)workload->lag_ps + (evidence->latency_ns - evidence->service_ns) * (double)NS;
    if (workload->pace == PACE_NONE || run_time_ps > ON_PACE * (run_time_ps - behind_ps))
        return false;
    if (workload->pace == PACE_OFFERED)
        return conclude(found, "offered", name, "The offered load is the limit: memory keeps up.");
    return conclude(found, "trace", name, "The trace's own times are the limit: memory keeps up.");
}

static bool full_link(const struct evidence *evidence, struct bottleneck *found)
{
    enum direction direction = evidence->links[DOWN].slots > evidence->links[UP].slots ? DOWN : UP;
    const struct port *sender = evidence->senders[direction];

    if (evidence->links[direction].slots < FULL)
        return false;
    return conclude(found, "link", sender->link->name,
                    "Link %s is the limit: from %s to %s, %u%% of its slots are in use.",
                    sender->link->name, sender->user.name, sender->peer->user.name,
                    percent(evidence->links[direction].slots));
}

static bool link_wait(const struct evidence *evidence, enum direction direction,
                      struct bottleneck *found)
{
    const struct port *sender = evidence->senders[direction];
    uint64_t wait_ns = long_wait_ns(evidence, direction == DOWN ? STAGE_DOWN_WAIT : STAGE_UP_WAIT);

    if (wait_ns == 0)
        return false;
    const char *name = sender->link->name;
    uint64_t credit_stalls = sender->packer.stats.credit_stalls;
    uint64_t buffer_stalls = sender->stats.retry_buffer_stalls;
    uint64_t stalls_that_matter = sender->stats.flits / 100;

    if (buffer_stalls > stalls_that_matter && buffer_stalls >= credit_stalls)
        return conclude(found, "retry-buffer", name,
                        "The retry buffer of link %s is the limit: messages wait %" PRIu64
                        " ns for room in it.",
                        name, wait_ns);
    if (credit_stalls > stalls_that_matter)
        return conclude(found, "credits", name,
                        "The credits of link %s are the limit: messages wait %" PRIu64
                        " ns for them.",
                        name, wait_ns);
    return conclude(found, "link", name,
                    "Link %s is the limit: from %s to %s, messages wait %" PRIu64 " ns for a slot.",
                    name, sender->user.name, sender->peer->user.name, wait_ns);
}

static bool retries(const struct evidence *evidence, struct bottleneck *found)
{
    for (size_t direction = 0; direction < DIRECTION_COUNT; direction++) {
        const struct link_usage *usage = &evidence->links[direction];
        if (usage->replayed_flits > MANY_REPLAYS * usage->flits && usage->flits > FULL)
            return conclude(
                found, "retries", evidence->senders[direction]->link->name,
                "Bit errors on link %s are the limit: only %u%% of its slots carry "
                "new messages, between retries.",
                evidence->senders[direction]->link->name,
                percent(evidence->links[evidence->links[UP].slots > evidence->links[DOWN].slots]
                            .slots));
    }
    return false;
}

static bool up_wait(const struct evidence *evidence, struct bottleneck *found)
{
    return link_wait(evidence, UP, found);
}

static bool down_wait(const struct evidence *evidence, struct bottleneck *found)
{
    return link_wait(evidence, DOWN, found);
}

static bool media_wait(const struct evidence *evidence, struct bottleneck *found)
{
    uint64_t wait_ns = long_wait_ns(evidence, STAGE_MEDIA_WAIT);

    if (wait_ns == 0 || evidence->media->media.resource == NULL)
        return false;
    return conclude(found, "media", evidence->media_owner,
                    "The media of %s is the limit: accesses wait %" PRIu64
                    " ns for it, with its %s %u%% busy.",
                    evidence->media_owner, wait_ns, evidence->media->media.resource,
                    percent(evidence->media->media_busy));
}

static bool device_wait(const struct evidence *evidence, struct bottleneck *found)
{
    const struct type3 *device = evidence->fullest_device;
    uint64_t wait_ns = long_wait_ns(evidence, STAGE_DEVICE_WAIT);

    if (wait_ns == 0)
        return false;
    return conclude(found, "device-queue", device->name,
                    "The queue of %s is the limit: accesses wait %" PRIu64
                    " ns for one of its %" PRIu64 " places.",
                    device->name, wait_ns, device->config.queue_depth);
}

static bool host_wait(const struct evidence *evidence, struct bottleneck *found)
{
    static const struct {
        enum stage stage;
        const char *kind;
        const char *what;
    } waits[] = {
        { STAGE_TAG_WAIT, "tags", "a tag at a root port" },
        { STAGE_ORDER_WAIT, "line-order", "earlier ones to the same line" },
        { STAGE_CACHE_WAIT, "cache-misses", "its cache to take another miss" },
    };

    for (size_t i = 0; i < COUNT_OF(waits); i++)
        if (long_wait_ns(evidence, waits[i].stage) > 0)
            return conclude(found, waits[i].kind, evidence->agent,
                            "Host %s is the limit: accesses wait %" PRIu64 " ns for %s.",
                            evidence->agent, long_wait_ns(evidence, waits[i].stage), waits[i].what);
    return false;
}

static bool latency(const struct evidence *evidence, struct bottleneck *found)
{
    const struct workload *workload = evidence->workload;
    const struct workload_stats *stats = &workload->stats;

    if (workload->pace == PACE_CORE) {
        double busy_ps = (double)stats->instructions * workload->core.instruction_ps;
        return conclude(found, "latency", workload->setup.name,
                        "Latency is the limit: the core of %s waits for memory %u%% of the time.",
                        evidence->agent,
                        percent(1 - busy_ps / (double)flitsim_stats_run_time_ps(stats)));
    }
    return conclude(found, "latency", workload->setup.name,
                    "Latency is the limit: nothing is saturated by %" PRIu64
                    " outstanding at %" PRIu64 " ns each.",
                    workload->setup.schedule.outstanding, whole(evidence->latency_ns));
}

struct bottleneck flitsim_bottleneck(const struct system *system, const struct usage *usages,
                                     size_t workload)
{
    /* Queues are finite, so waits pile up before a bottleneck. It is the last long one. */
    static bool (*const rules[])(const struct evidence *, struct bottleneck *) = {
        own_pace,    full_link, retries,   up_wait, media_wait,
        device_wait, down_wait, host_wait, latency,
    };
    struct evidence evidence = gather(system, usages, workload);
    struct bottleneck found = { 0 };

    for (size_t i = 0; !rules[i](&evidence, &found); i++)
        assert(i + 1 < COUNT_OF(rules));
    return found;
}
