/* The rules that find a bottleneck in a link. */
#include <inttypes.h>

#include "report/bottleneck_internal.h"

/* DRAM is seldom busier under random accesses, however many wait. */
#define BUSY_BEHIND_CREDITS 0.75

static bool blame_link(const struct evidence *evidence, enum direction direction,
                       struct bottleneck *found)
{
    const struct port *sender = evidence->senders[direction];

    if (sender == NULL)
        return flitsim_blame_genz_link(evidence, direction, found);
    return flitsim_conclude(found, "link", sender->link->name,
                            "link %s from %s to %s, with %u%% of its slots in use",
                            sender->link->name, sender->user.name, sender->peer->user.name,
                            flitsim_percent(evidence->slots[direction]));
}

bool flitsim_blame_full_link(const struct evidence *evidence, struct bottleneck *found)
{
    enum direction direction = flitsim_busier_way(evidence);

    return evidence->slots[direction] >= FULL && blame_link(evidence, direction, found);
}

bool flitsim_blame_retries(const struct evidence *evidence, struct bottleneck *found)
{
    return evidence->noisiest != NULL &&
           flitsim_conclude(
               found, "retries", evidence->noisiest->name,
               "bit errors on link %s; replays and control flits take %u%% of its time",
               evidence->noisiest->name, flitsim_percent(evidence->retry_share));
}

/* The latency tells whether the workload met those stops, or ran between them. */
bool flitsim_blame_recovery(const struct evidence *evidence, struct bottleneck *found)
{
    const struct link *link = evidence->most_stopped;

    return evidence->recovery_share > LONG_WAIT &&
           evidence->latency_ns * NS > LONG_WAIT * (double)link->config.retrain_time_ps &&
           flitsim_conclude(found, "recovery", link->name,
                            "link %s, which is in Recovery for %u%% of the time, to %s", link->name,
                            flitsim_percent(evidence->recovery_share),
                            link->stats.l1_entries > link->stats.retrains ? "leave L1" : "retrain");
}

/* Head-of-line blocking */

struct search {
    const struct system *system;
    enum direction direction;
    size_t workload;
    const struct switch_port *exit;
    bool is_own;
};

static void compare_link(void *context, size_t index)
{
    struct search *search = context;

    search->is_own |= search->system->links[index] == search->exit->port->link;
}

/* Looks for an exit that is not on the workload's way, and has held a link up that is. */
static void seek_blocker(void *context, size_t index)
{
    struct search *search = context;
    const struct system *system = search->system;
    const struct link_spec *link = &system->scenario->links[index];
    enum direction back = search->direction == DOWN ? UP : DOWN;
    const struct cxl_switch *sw = system->components[flitsim_end_of(link, back)].cxl_switch;

    for (size_t i = 0; sw != NULL && i < MEM_CHANNELS; i++) {
        struct search exit = { system, .exit = sw->ports[link->ports[back]].entrances[i].blocker };

        if (exit.exit != NULL)
            flitsim_visit_links(system, search->workload, compare_link, &exit);
        if (exit.exit != NULL && !exit.is_own)
            search->exit = exit.exit;
    }
}

static bool blame_blocker(const struct evidence *evidence, enum direction direction,
                          struct bottleneck *found)
{
    const struct system *system = evidence->system;
    struct search search = { system, direction,
                             .workload = (size_t)(evidence->spec - system->scenario->workloads) };

    if (evidence->spec->path != PATH_IO)
        flitsim_visit_links(system, search.workload, seek_blocker, &search);
    return search.exit != NULL &&
           flitsim_conclude(found, "head-of-line", search.exit->port->link->name,
                            "others' messages, which wait in %s for link %s",
                            search.exit->owner->name, search.exit->port->link->name);
}

/* Waits */

static bool link_wait(const struct evidence *evidence, enum direction direction,
                      struct bottleneck *found)
{
    enum stage stage = direction == DOWN ? STAGE_DOWN_WAIT : STAGE_UP_WAIT;

    if (!flitsim_is_long(evidence, evidence->wait_ns[stage]))
        return false;
    if (evidence->senders[direction] == NULL)
        return evidence->genz.busiest[direction] != NULL &&
               flitsim_blame_genz_wait(evidence, direction, found);
    if (blame_blocker(evidence, direction, found))
        return flitsim_add_wait(evidence, stage, found);
    const struct port *sender = evidence->senders[direction];
    const struct link *link = sender->link;
    bool on_io = evidence->spec->path == PATH_IO;
    uint64_t credit_stalls =
        on_io ? sender->io->stats.credit_stalls : sender->packer.stats.credit_stalls;
    uint64_t buffer_stalls = on_io ? 0 : sender->stats.retry_buffer_stalls;
    bool stalls = on_io && evidence->slots[direction] < BUSY
                      ? credit_stalls > 0
                      : max_u64(credit_stalls, buffer_stalls) > sender->stats.flits / 100;

    if (!stalls)
        return blame_link(evidence, direction, found);
    /* A TLP holds its credits until memory has served it. */
    if (on_io && evidence->media->media_busy >= BUSY_BEHIND_CREDITS)
        return flitsim_blame_media(evidence, found);
    if (buffer_stalls >= credit_stalls)
        flitsim_conclude(found, "retry-buffer", link->name,
                         "the %" PRIu64 "-flit retry buffer of link %s", link->config.retry_buffer,
                         link->name);
    else
        flitsim_conclude(found, "credits", link->name,
                         "the credits of link %s, %" PRIu64 " a channel", link->name,
                         link->config.credits);
    return flitsim_add_wait(evidence, stage, found);
}

bool flitsim_blame_up_wait(const struct evidence *evidence, struct bottleneck *found)
{
    return link_wait(evidence, UP, found);
}

bool flitsim_blame_down_wait(const struct evidence *evidence, struct bottleneck *found)
{
    return link_wait(evidence, DOWN, found);
}

bool flitsim_blame_socket_link(const struct evidence *evidence, struct bottleneck *found)
{
    const struct system *system = evidence->system;
    const struct access_stats *kinds = evidence->workload->stats.kinds;

    if (kinds[0].stages_ps[STAGE_SOCKET] + kinds[1].stages_ps[STAGE_SOCKET] == 0)
        return false;
    for (size_t i = 0; i < 2 * system->scenario->socket_link_count; i++) {
        const struct socket_link_spec *link = &system->scenario->socket_links[i / 2];
        double busy = flitsim_pipe_usage(system, flitsim_socket_pipe(system, link, i % 2));
        if (busy >= BUSY)
            return flitsim_conclude(found, "link", link->entry.name,
                                    "socket link %s, which is %u%% busy", link->entry.name,
                                    flitsim_percent(busy));
    }
    return false;
}

bool flitsim_blame_busy_link(const struct evidence *evidence, struct bottleneck *found)
{
    enum direction direction = flitsim_busier_way(evidence);

    return evidence->slots[direction] >= BUSY && blame_link(evidence, direction, found);
}
