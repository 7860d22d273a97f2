#include "report/bottleneck.h"

#include <inttypes.h>

#include "report/json.h"
#include "report/table.h"

/* Shares of a link's slots. When it is full nothing else can matter; when it is only busy, a
 * shortage of credits or tags may be what keeps it from filling. */
#define FULL 0.97
#define BUSY 0.9
/* A wait matters when it adds this share to the time that an access takes without waiting. */
#define LONG_WAIT 0.25
/* A workload keeps its own pace when it falls behind by at most this share of its run time. */
#define ON_PACE 0.01
/* Shares of a link's time. Replays matter on a busy link. On any link it matters when retry takes
 * far more than the sixteenth that acknowledgments can, as it does once requests time out. */
#define MANY_REPLAYS 0.05
#define MUCH_RETRY 0.15

struct evidence {
    const struct system *system;
    const struct usage *usages;
    const struct workload *workload;
    const char *agent;
    bool coherent;
    double wait_ns[STAGE_COUNT]; /* mean, of each stage */
    double service_ns;           /* of the stages that are not waits */
    double latency_ns;

    /* The busiest of what the workload uses. */
    const struct port *senders[DIRECTION_COUNT];
    double slots[DIRECTION_COUNT];
    const char *media_owner;
    const struct usage *media;
    const struct type3 *fullest_device;
    const struct link *noisiest;
    double retry_share; /* of that link's time, if it matters */
};

static unsigned percent(double share)
{
    return (unsigned)(share * 100 + 0.5);
}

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

static void consider_link(struct evidence *evidence, const struct link *link,
                          const struct usage *usage)
{
    for (size_t direction = 0; direction < DIRECTION_COUNT; direction++) {
        consider_retry(evidence, link, &usage->link[direction]);
        if (usage->link[direction].slots >= evidence->slots[direction]) {
            evidence->slots[direction] = usage->link[direction].slots;
            evidence->senders[direction] = &link->ports[direction];
        }
    }
}

static void consider(void *context, size_t component)
{
    struct evidence *evidence = context;
    const struct usage *usage = &evidence->usages[component];
    const struct type3 *device = evidence->system->components[component].type3;
    const struct link *link = flitsim_link_of(evidence->system, component);

    if (evidence->media == NULL || usage->media_busy > evidence->media->media_busy) {
        evidence->media = usage;
        evidence->media_owner = evidence->system->scenario->components[component].entry.name;
    }
    if (device != NULL && (evidence->fullest_device == NULL ||
                           device->stats.most_queued == device->config.queue_depth))
        evidence->fullest_device = device;
    if (link != NULL)
        consider_link(evidence, link, usage);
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
        .coherent = scenario->workloads[index].coherent,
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
    flitsim_text_vprintf(&found->phrase, format, args);
    va_end(args);
    return true;
}

static bool is_long(const struct evidence *evidence, double wait_ns)
{
    return wait_ns > LONG_WAIT * evidence->service_ns;
}

/* Ends the phrase of a rule that blames a wait. */
static bool add_wait(const struct evidence *evidence, enum stage stage, struct bottleneck *found)
{
    flitsim_text_printf(&found->phrase, "; the wait is %u%% of the latency",
                        percent(evidence->wait_ns[stage] / evidence->latency_ns));
    return true;
}

static double run_time_ns(const struct evidence *evidence)
{
    return (double)flitsim_stats_run_time_ps(&evidence->workload->stats) / (double)NS;
}

/* The share of the run time in which no instruction enters the core. */
static double stalled(const struct evidence *evidence)
{
    const struct workload *workload = evidence->workload;
    double busy_ns = (double)workload->stats.instructions * workload->core.instruction_ps / NS;

    return busy_ns < run_time_ns(evidence) ? 1 - busy_ns / run_time_ns(evidence) : 0;
}

static enum direction busier_way(const struct evidence *evidence)
{
    return evidence->slots[DOWN] > evidence->slots[UP] ? DOWN : UP;
}

static bool blame_link(const struct evidence *evidence, enum direction direction,
                       struct bottleneck *found)
{
    const struct port *sender = evidence->senders[direction];

    return conclude(found, "link", sender->link->name,
                    "link %s from %s to %s, with %u%% of its slots in use", sender->link->name,
                    sender->user.name, sender->peer->user.name,
                    percent(evidence->slots[direction]));
}

/* The rules */

static bool busy_core(const struct evidence *evidence, struct bottleneck *found)
{
    return evidence->workload->pace == PACE_CORE && stalled(evidence) < 0.5 &&
           conclude(found, "core", evidence->agent,
                    "the core of %s, which waits for memory only %u%% of the time", evidence->agent,
                    percent(stalled(evidence)));
}

static bool own_pace(const struct evidence *evidence, struct bottleneck *found)
{
    const struct workload *workload = evidence->workload;
    const char *name = workload->setup.name;
    double behind_ns = (double)workload->lag_ps / NS + evidence->latency_ns - evidence->service_ns;

    if (behind_ns > ON_PACE * run_time_ns(evidence) && is_long(evidence, behind_ns))
        return false;
    if (workload->pace == PACE_OFFERED)
        return conclude(found, "offered", name, "none; memory keeps up with the offered load");
    return workload->pace == PACE_TRACE_TIMES &&
           conclude(found, "trace", name, "none; memory keeps up with the times in the trace");
}

static bool full_link(const struct evidence *evidence, struct bottleneck *found)
{
    enum direction direction = busier_way(evidence);

    return evidence->slots[direction] >= FULL && blame_link(evidence, direction, found);
}

static bool retries(const struct evidence *evidence, struct bottleneck *found)
{
    return evidence->noisiest != NULL &&
           conclude(found, "retries", evidence->noisiest->name,
                    "bit errors on link %s; replays and control flits take %u%% of its time",
                    evidence->noisiest->name, percent(evidence->retry_share));
}

static bool link_wait(const struct evidence *evidence, enum direction direction,
                      struct bottleneck *found)
{
    enum stage stage = direction == DOWN ? STAGE_DOWN_WAIT : STAGE_UP_WAIT;

    if (!is_long(evidence, evidence->wait_ns[stage]) || evidence->senders[direction] == NULL)
        return false;
    const struct port *sender = evidence->senders[direction];
    const struct link *link = sender->link;
    uint64_t credit_stalls = sender->packer.stats.credit_stalls;
    uint64_t buffer_stalls = sender->stats.retry_buffer_stalls;

    if (max_u64(credit_stalls, buffer_stalls) <= sender->stats.flits / 100)
        return blame_link(evidence, direction, found);
    if (buffer_stalls >= credit_stalls)
        conclude(found, "retry-buffer", link->name, "the %" PRIu64 "-flit retry buffer of link %s",
                 link->config.retry_buffer, link->name);
    else
        conclude(found, "credits", link->name, "the credits of link %s, %" PRIu64 " a channel",
                 link->name, link->config.credits);
    return add_wait(evidence, stage, found);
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
    const struct usage *usage = evidence->media;
    double slots = evidence->slots[busier_way(evidence)];

    if (!is_long(evidence, evidence->wait_ns[STAGE_MEDIA_WAIT]) || usage->media.resource == NULL ||
        (slots >= BUSY && slots > usage->media_busy))
        return false;
    return conclude(found, "media", evidence->media_owner, "the media of %s, with its %s %u%% busy",
                    evidence->media_owner, usage->media.resource, percent(usage->media_busy));
}

static bool device_wait(const struct evidence *evidence, struct bottleneck *found)
{
    const struct type3 *device = evidence->fullest_device;

    if (!is_long(evidence, evidence->wait_ns[STAGE_DEVICE_WAIT]) || device == NULL)
        return false;
    conclude(found, "device-queue", device->name, "the %" PRIu64 "-request queue of %s",
             device->config.queue_depth, device->name);
    return add_wait(evidence, STAGE_DEVICE_WAIT, found);
}

static bool full_socket_link(const struct evidence *evidence, struct bottleneck *found)
{
    const struct system *system = evidence->system;
    const struct access_stats *kinds = evidence->workload->stats.kinds;

    if (kinds[0].stages_ps[STAGE_SOCKET] + kinds[1].stages_ps[STAGE_SOCKET] == 0)
        return false;
    for (size_t i = 0; i < 2 * system->scenario->socket_link_count; i++) {
        const struct socket_link_spec *link = &system->scenario->socket_links[i / 2];
        double busy = flitsim_pipe_usage(system, flitsim_socket_pipe(system, link, i % 2));
        if (busy >= BUSY)
            return conclude(found, "link", link->entry.name, "socket link %s, which is %u%% busy",
                            link->entry.name, percent(busy));
    }
    return false;
}

/* Waits for a line are mostly behind the snoops of other caches' requests. */
static bool snoops(const struct evidence *evidence, struct bottleneck *found)
{
    double snoops_ns = evidence->wait_ns[STAGE_SNOOPS];
    double lost_ns = snoops_ns + evidence->wait_ns[STAGE_ORDER_WAIT];

    return snoops_ns > 0 && is_long(evidence, lost_ns) &&
           conclude(found, "snoops", evidence->agent,
                    "lines that other caches hold; snoops and turns are %u%% of the latency",
                    percent(lost_ns / evidence->latency_ns));
}

static bool cache_wait(const struct evidence *evidence, struct bottleneck *found)
{
    return evidence->coherent && is_long(evidence, evidence->wait_ns[STAGE_CACHE_WAIT]) &&
           conclude(found, "cache", evidence->agent,
                    "the bandwidth of the cache of %s, or its limit on misses", evidence->agent) &&
           add_wait(evidence, STAGE_CACHE_WAIT, found);
}

static bool host_wait(const struct evidence *evidence, struct bottleneck *found)
{
    static const struct {
        enum stage stage;
        const char *kind;
        const char *what;
    } waits[] = {
        { STAGE_TAG_WAIT, "tags", "the tags of the root ports of" },
        { STAGE_ORDER_WAIT, "line-order", "hot lines, whose accesses take turns in" },
        { STAGE_CACHE_WAIT, "cache-misses", "the limit on misses in the cache of" },
    };

    for (size_t i = 0; i < COUNT_OF(waits); i++) {
        if (!is_long(evidence, evidence->wait_ns[waits[i].stage]))
            continue;
        conclude(found, waits[i].kind, evidence->agent, "%s %s", waits[i].what, evidence->agent);
        return add_wait(evidence, waits[i].stage, found);
    }
    return false;
}

static bool busy_link(const struct evidence *evidence, struct bottleneck *found)
{
    enum direction direction = busier_way(evidence);

    return evidence->slots[direction] >= BUSY && blame_link(evidence, direction, found);
}

static bool latency(const struct evidence *evidence, struct bottleneck *found)
{
    const struct workload *workload = evidence->workload;
    double accesses = (double)flitsim_stats_accesses(&workload->stats);
    double in_flight = flitsim_ratio(accesses * evidence->latency_ns, run_time_ns(evidence));

    if (workload->pace == PACE_CORE)
        return conclude(found, "latency", workload->setup.name,
                        "latency; the core of %s waits for memory %u%% of the time",
                        evidence->agent, percent(stalled(evidence)));
    return conclude(found, "latency", workload->setup.name,
                    "latency; with %s in flight at %s each, nothing is saturated",
                    flitsim_figure(in_flight > 1 ? in_flight : 1, 0).text,
                    flitsim_time_figure(evidence->latency_ns).text);
}

struct bottleneck flitsim_bottleneck(const struct system *system, const struct usage *usages,
                                     size_t workload)
{
    /* Queues are finite, so waits pile up before a bottleneck. It is the last long one. */
    static bool (*const rules[])(const struct evidence *, struct bottleneck *) = {
        busy_core,   own_pace,  full_link, full_socket_link, retries,   up_wait,   media_wait,
        device_wait, down_wait, snoops,    cache_wait,       host_wait, busy_link, latency,
    };
    struct evidence evidence = gather(system, usages, workload);
    struct bottleneck found = { 0 };

    for (size_t i = 0; !rules[i](&evidence, &found); i++)
        assert(i + 1 < COUNT_OF(rules));
    return found;
}
