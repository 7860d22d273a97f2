#include "report/bottleneck.h"

#include <inttypes.h>

#include "report/bottleneck_internal.h"
#include "report/json.h"
#include "report/table.h"

/* A workload keeps its own pace when it falls behind by at most this share of its run time. */
#define ON_PACE 0.01

bool flitsim_conclude(struct bottleneck *found, const char *kind, const char *part,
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

bool flitsim_add_wait(const struct evidence *evidence, enum stage stage, struct bottleneck *found)
{
    flitsim_text_printf(&found->phrase, "; the wait is %u%% of the latency",
                        flitsim_percent(evidence->wait_ns[stage] / evidence->latency_ns));
    return true;
}

static double run_time_ns(const struct evidence *evidence)
{
    return (double)flitsim_stats_run_time_ps(&evidence->workload->stats) / (double)NS;
}

static double accesses(const struct evidence *evidence)
{
    return (double)flitsim_stats_accesses(&evidence->workload->stats);
}

/* The share of the run time in which no instruction enters the core. */
static double stalled(const struct evidence *evidence)
{
    const struct workload *workload = evidence->workload;
    double busy_ns = (double)workload->stats.instructions * workload->core.instruction_ps / NS;

    return busy_ns < run_time_ns(evidence) ? 1 - busy_ns / run_time_ns(evidence) : 0;
}

bool flitsim_blame_media(const struct evidence *evidence, struct bottleneck *found)
{
    const struct usage *usage = evidence->media;

    return flitsim_conclude(found, "media", evidence->media_owner,
                            "the media of %s, with its %s %u%% busy", evidence->media_owner,
                            usage->media.resource, flitsim_percent(usage->media_busy));
}

/* The rules */

static bool guest(const struct evidence *evidence, struct bottleneck *found)
{
    return evidence->system->scenario->components[evidence->spec->agent].is_served &&
           flitsim_conclude(found, "guest", evidence->agent,
                            "the guest, which makes one access at a time at its own pace");
}

static bool busy_core(const struct evidence *evidence, struct bottleneck *found)
{
    return evidence->workload->pace == PACE_CORE && stalled(evidence) < 0.5 &&
           flitsim_conclude(found, "core", evidence->agent,
                            "the core of %s, which waits for memory only %u%% of the time",
                            evidence->agent, flitsim_percent(stalled(evidence)));
}

static bool own_pace(const struct evidence *evidence, struct bottleneck *found)
{
    const struct workload *workload = evidence->workload;
    const char *name = workload->setup.name;
    double behind_ns = (double)workload->lag_ps / NS + evidence->latency_ns - evidence->service_ns;

    if (behind_ns > ON_PACE * run_time_ns(evidence) && flitsim_is_long(evidence, behind_ns))
        return false;
    if (workload->pace == PACE_OFFERED)
        return flitsim_conclude(found, "offered", name,
                                "none; memory keeps up with the offered load");
    return workload->pace == PACE_TRACE_TIMES &&
           flitsim_conclude(found, "trace", name,
                            "none; memory keeps up with the times in the trace");
}

static bool io_timeouts(const struct evidence *evidence, struct bottleneck *found)
{
    const struct system *system = evidence->system;
    const struct workload_spec *spec = evidence->spec;

    if (spec->path != PATH_IO || evidence->workload->stats.errors == 0)
        return false;
    bool is_mmio = system->components[spec->agent].host != NULL;
    size_t device =
        is_mmio ? system->scenario->regions[spec->target.shares[0].region].devices[0] : spec->agent;

    return flitsim_transactor_at(system, device, is_mmio ? DOWN : UP)->timeouts > 0 &&
           flitsim_conclude(found, "timeouts", evidence->agent,
                            "reads of %s on CXL.io that get no completion in time",
                            evidence->agent);
}

static bool media_wait(const struct evidence *evidence, struct bottleneck *found)
{
    const struct usage *usage = evidence->media;
    double slots = evidence->slots[flitsim_busier_way(evidence)];

    if (!flitsim_is_long(evidence, evidence->wait_ns[STAGE_MEDIA_WAIT]) ||
        usage->media.resource == NULL || (slots >= BUSY && slots > usage->media_busy))
        return false;
    return flitsim_blame_media(evidence, found);
}

static bool device_wait(const struct evidence *evidence, struct bottleneck *found)
{
    const struct type3_queue *queue = evidence->fullest_queue;

    if (!flitsim_is_long(evidence, evidence->wait_ns[STAGE_DEVICE_WAIT]) || queue == NULL)
        return false;
    flitsim_conclude(found, "device-queue", queue->port->user.name,
                     "the %" PRIu64 "-request queue of %s", queue->depth, queue->port->user.name);
    return flitsim_add_wait(evidence, STAGE_DEVICE_WAIT, found);
}

/* Waits for a line are mostly behind the snoops of other caches' requests. */
static double snooping_ns(const struct evidence *evidence)
{
    return evidence->wait_ns[STAGE_SNOOPS] + evidence->wait_ns[STAGE_ORDER_WAIT];
}

static bool snoop_filter(const struct evidence *evidence, struct bottleneck *found)
{
    const struct socket *home = evidence->home;

    if (home == NULL || !flitsim_is_long(evidence, snooping_ns(evidence)))
        return false;
    const struct home_stats *stats = &home->stats;
    const char *host = home->host->name;

    if (home->config.filter_entries == 0)
        return stats->needless_snoops > stats->snoops / 2 &&
               flitsim_conclude(
                   found, "snoop-filter", host,
                   "%s has no snoop filter, and %u%% of its snoops find nothing", host,
                   flitsim_percent((double)stats->needless_snoops / (double)stats->snoops));
    return stats->back_invalidations > stats->snoops / 2 &&
           flitsim_conclude(found, "snoop-filter", host,
                            "the %" PRIu64 "-entry snoop filter of %s, which takes lines back",
                            home->config.filter_entries, host);
}

static bool translation(const struct evidence *evidence, struct bottleneck *found)
{
    const struct page_table *table = evidence->system->components[evidence->spec->agent].page_table;

    return flitsim_is_long(evidence, evidence->wait_ns[STAGE_TRANSLATION_WAIT]) &&
           flitsim_conclude(found, "dtlb", evidence->agent, "misses in the DTLB of %s%s",
                            evidence->agent, table->remaps > 0 ? ", and pages that move" : "") &&
           flitsim_add_wait(evidence, STAGE_TRANSLATION_WAIT, found);
}

static bool io_order(const struct evidence *evidence, struct bottleneck *found)
{
    const struct request_config *config = &evidence->spec->requests;
    const struct access_stats *kinds = evidence->workload->stats.kinds;
    bool is_mixed = kinds[0].bytes > 0 && kinds[1].bytes > 0;
    const char *cause = config->ordered_loads ? "earlier reads, which anything on CXL.io could pass"
                        : config->ordered     ? "earlier reads, which a write on CXL.io could pass"
                                          : "reads and writes that wait for each other on CXL.io";

    return evidence->spec->path == PATH_IO && (is_mixed || config->ordered_loads) &&
           flitsim_is_long(evidence, evidence->wait_ns[STAGE_ORDER_WAIT]) &&
           flitsim_conclude(found, "read-order", evidence->workload->setup.name, "%s", cause) &&
           flitsim_add_wait(evidence, STAGE_ORDER_WAIT, found);
}

static bool store_order(const struct evidence *evidence, struct bottleneck *found)
{
    const struct request_config *config = &evidence->spec->requests;
    uint64_t held_ps = evidence->workload->stats.kinds[1].stages_ps[STAGE_ORDER_WAIT];
    double held_ns = config->ordered_loads ? evidence->wait_ns[STAGE_ORDER_WAIT]
                                           : (double)held_ps / NS / accesses(evidence);

    /* A store that has prefetched its line is held mostly for that one miss. */
    return config->ordered && flitsim_is_long(evidence, held_ns) &&
           (!config->ownership_prefetch || held_ns > 2 * evidence->service_ns) &&
           flitsim_conclude(found, "store-order", evidence->workload->setup.name,
                            "the order of its %s", config->ordered_loads ? "accesses" : "stores") &&
           flitsim_add_wait(evidence, STAGE_ORDER_WAIT, found);
}

static bool snoops(const struct evidence *evidence, struct bottleneck *found)
{
    return evidence->wait_ns[STAGE_SNOOPS] > 0 &&
           flitsim_is_long(evidence, snooping_ns(evidence)) &&
           flitsim_conclude(found, "snoops", evidence->agent,
                            "shared lines; snoops and turns are %u%% of the latency",
                            flitsim_percent(snooping_ns(evidence) / evidence->latency_ns));
}

/* A cache that is just full makes nothing wait, so this goes by how busy it is: with this workload,
 * or with all that share it. */
static bool cache_bandwidth(const struct evidence *evidence, struct bottleneck *found)
{
    const struct accelerator *device =
        evidence->system->components[evidence->spec->agent].accelerator;

    if (device == NULL || evidence->spec->path == PATH_IO)
        return false;
    const struct agent *cache = device->agent;
    const struct usage *usage = &evidence->usages[evidence->spec->agent];
    double own =
        flitsim_ratio(accesses(evidence) * cache->line_time_ps, run_time_ns(evidence) * NS);
    double all =
        flitsim_ratio((double)(cache->stats.hits + cache->stats.misses) * cache->line_time_ps,
                      (double)(usage->span.to_ps - usage->span.from_ps));

    return (own >= BUSY || all >= BUSY) &&
           flitsim_conclude(found, "cache", evidence->agent, "the bandwidth of the cache of %s",
                            evidence->agent);
}

static bool has_conflicts(const struct socket *home)
{
    return home->stats.conflicts > home->stats.requests / 10;
}

/* In a coherent cache, accesses behind a miss to their line share that miss. They take turns only
 * if they go to the Home agent one by one. */
static bool takes_turns(const struct evidence *evidence)
{
    const struct socket *home = evidence->home;

    return home == NULL || evidence->spec->cached == CHOICE_NO || has_conflicts(home);
}

static const char *place_of_turns(const struct evidence *evidence)
{
    if (evidence->home != NULL && has_conflicts(evidence->home))
        return "the Home agent";
    return evidence->spec->path == PATH_IO ? "the cache that serves CXL.io" : evidence->agent;
}

static bool throttle(const struct evidence *evidence, struct bottleneck *found)
{
    const struct host *host = evidence->system->components[evidence->spec->agent].host;

    return host != NULL && host->throttled > 0 &&
           flitsim_is_long(evidence, evidence->wait_ns[STAGE_TAG_WAIT]) &&
           flitsim_conclude(found, "throttle", evidence->agent,
                            "%s holds back, since its device reports overload", evidence->agent) &&
           flitsim_add_wait(evidence, STAGE_TAG_WAIT, found);
}

static bool host_wait(const struct evidence *evidence, struct bottleneck *found)
{
    const struct component_spec *agent =
        &evidence->system->scenario->components[evidence->spec->agent];
    const struct {
        enum stage stage;
        const char *kind;
        const char *what;
    } waits[] = {
        { STAGE_TAG_WAIT, "tags",
          agent->kind != COMPONENT_HOST ? "the Tags of" : "the tags of the root ports of" },
        { STAGE_ORDER_WAIT, "line-order", "hot lines, whose accesses take turns in" },
        { STAGE_CACHE_WAIT, "cache-misses", "the room for misses in the cache of" },
    };

    for (size_t i = 0; i < COUNT_OF(waits); i++) {
        if (!flitsim_is_long(evidence, evidence->wait_ns[waits[i].stage]) ||
            (waits[i].stage == STAGE_ORDER_WAIT && !takes_turns(evidence)))
            continue;
        flitsim_conclude(found, waits[i].kind, evidence->agent, "%s %s", waits[i].what,
                         waits[i].stage == STAGE_ORDER_WAIT ? place_of_turns(evidence)
                                                            : evidence->agent);
        return flitsim_add_wait(evidence, waits[i].stage, found);
    }
    return false;
}

static bool latency(const struct evidence *evidence, struct bottleneck *found)
{
    const struct workload *workload = evidence->workload;
    double in_flight =
        flitsim_ratio(accesses(evidence) * evidence->latency_ns, run_time_ns(evidence));

    if (workload->pace == PACE_CORE)
        return flitsim_conclude(found, "latency", workload->setup.name,
                                "latency; the core of %s waits for memory %u%% of the time",
                                evidence->agent, flitsim_percent(stalled(evidence)));
    if (evidence->spec->coherent && in_flight > 0 && in_flight < 0.5)
        return flitsim_conclude(found, "other-steps", workload->setup.name,
                                "its other steps, which take longer than its loads and stores");
    return flitsim_conclude(found, "latency", workload->setup.name,
                            "latency; with %s in flight at %s each, nothing is saturated",
                            flitsim_figure(in_flight > 1 ? in_flight : 1, 0).text,
                            flitsim_time_figure(evidence->latency_ns).text);
}

struct bottleneck flitsim_bottleneck(const struct system *system, const struct usage *usages,
                                     size_t workload)
{
    /* Queues are finite, so waits pile up before a bottleneck. It is the last long one. */
    static bool (*const rules[])(const struct evidence *, struct bottleneck *) = {
        guest,
        busy_core,
        own_pace,
        flitsim_blame_retransmissions,
        io_timeouts,
        throttle,
        flitsim_blame_full_link,
        flitsim_blame_socket_link,
        flitsim_blame_retries,
        flitsim_blame_recovery,
        flitsim_blame_up_wait,
        media_wait,
        device_wait,
        flitsim_blame_down_wait,
        cache_bandwidth,
        io_order,
        store_order,
        translation,
        snoop_filter,
        snoops,
        host_wait,
        flitsim_blame_busy_link,
        latency,
    };
    struct evidence evidence = flitsim_evidence(system, usages, workload);
    struct bottleneck found = { 0 };

    for (size_t i = 0; !rules[i](&evidence, &found); i++)
        assert(i + 1 < COUNT_OF(rules));
    return found;
}
