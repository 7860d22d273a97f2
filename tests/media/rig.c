#include "media/rig.h"

#include <stdlib.h>

#include "support/test.h"

struct media_config rig_preset(const char *name)
{
    size_t index = 0;

    while (strcmp(flitsim_media_preset(index)->preset, name) != 0)
        index++;
    return *flitsim_media_preset(index);
}

static void submit(struct access *access, uint64_t address, bool write)
{
    struct rig *rig = access->rig;

    access->request = (struct media_request){ .address = address, .write = write };
    access->submitted_ps = flitsim_now(&rig->sim);
    access->done_ps = NEVER;
    rig->submitted++;
    flitsim_media_submit(rig->media, &access->request);
}

static void submit_next(struct timer *timer)
{
    struct access *access = CONTAINER_OF(timer, struct access, timer);
    struct rig *rig = access->rig;
    const struct traffic *traffic = &rig->traffic;

    if (rig->submitted >= traffic->requests)
        return;
    uint64_t address = traffic->stride_bytes == 0
                           ? flitsim_random_below(&rig->random, traffic->footprint_bytes)
                           : rig->submitted * traffic->stride_bytes % traffic->footprint_bytes;
    submit(access, address - address % LINE_BYTES,
           flitsim_random_below(&rig->random, 100) >= traffic->read_percent);
}

static void note_done(void *owner, struct media_request *request, uint64_t done_ps)
{
    struct rig *rig = owner;
    struct access *access = CONTAINER_OF(request, struct access, request);
    uint64_t latency_ps = done_ps - access->submitted_ps;

    assert(access->done_ps == NEVER);
    assert(done_ps >= flitsim_now(&rig->sim));
    assert(done_ps >= rig->last_done_ps[request->write]);
    assert(request->waited_ps <= latency_ps);

    access->done_ps = done_ps;
    rig->last_done_ps[request->write] = done_ps;
    rig->done++;
    if (!request->write) {
        rig->read_count++;
        rig->read_sum_ps += latency_ps;
        rig->read_max_ps = max_u64(rig->read_max_ps, latency_ps);
    }
    if (rig->submitted < rig->traffic.requests)
        flitsim_timer_set(&rig->sim.clock, &access->timer,
                          done_ps + flitsim_random_below(&rig->random, rig->traffic.pause_ps + 1));
}

struct rig *rig_new(const struct media_config *config)
{
    struct rig *rig = calloc(1, sizeof(*rig));

    assert(rig != NULL);
    assert_int_equal(flitsim_media_check(config, NOWHERE, NULL), FLITSIM_OK);
    rig->random = flitsim_random_stream(1, "rig", "traffic");
    rig->media = flitsim_media_new(&rig->sim, config, note_done, rig);
    assert_non_null(rig->media);
    for (size_t i = 0; i < RIG_ACCESSES; i++)
        rig->accesses[i] = (struct access){ .timer = flitsim_timer(submit_next), .rig = rig };
    return rig;
}

void rig_free(struct rig *rig)
{
    flitsim_sim_release(&rig->sim);
    free(rig);
}

static const struct access *submit_at(struct rig *rig, uint64_t at_ps, uint64_t address, bool write)
{
    assert(rig->submitted < RIG_ACCESSES);
    struct access *access = &rig->accesses[rig->submitted];

    /* With no traffic to submit, the timer only moves the clock. */
    flitsim_timer_set(&rig->sim.clock, &access->timer, at_ps);
    flitsim_clock_run(&rig->sim.clock, at_ps, UINT64_MAX);
    submit(access, address, write);
    return access;
}

const struct access *rig_read(struct rig *rig, uint64_t at_ps, uint64_t address)
{
    return submit_at(rig, at_ps, address, false);
}

const struct access *rig_write(struct rig *rig, uint64_t at_ps, uint64_t address)
{
    return submit_at(rig, at_ps, address, true);
}

void rig_finish(struct rig *rig)
{
    uint64_t enough_events = 20 * (rig->submitted + rig->traffic.requests);

    flitsim_clock_run(&rig->sim.clock, MAX_TIME_PS, enough_events);
    assert_int_equal(flitsim_clock_next_ps(&rig->sim.clock), NEVER);
    assert_int_equal(rig->done, rig->submitted);
}

double rig_run(struct rig *rig, struct traffic traffic)
{
    rig->traffic = traffic;
    for (size_t i = 0; i < traffic.outstanding; i++)
        submit_next(&rig->accesses[i].timer);
    rig_finish(rig);
    assert_int_equal(rig->done, traffic.requests);

    uint64_t end_ps = max_u64(rig->last_done_ps[0], rig->last_done_ps[1]);
    return (double)(traffic.requests * LINE_BYTES * NS) / (double)max_u64(end_ps, 1);
}

double rig_saturate(const struct media_config *config, uint64_t stride_bytes, uint64_t read_percent)
{
    struct rig *rig = rig_new(config);
    double gb_per_s = rig_run(rig, (struct traffic){ .requests = 100000,
                                                     .outstanding = 256,
                                                     .read_percent = read_percent,
                                                     .stride_bytes = stride_bytes,
                                                     .footprint_bytes = GIB });

    rig_free(rig);
    return gb_per_s;
}

struct media_stats rig_stats(const struct rig *rig)
{
    struct media_stats stats;

    rig->media->stats(rig->media, &stats);
    return stats;
}

uint64_t rig_counter(const struct rig *rig, const char *name)
{
    struct media_stats stats = rig_stats(rig);

    for (size_t i = 0; i < stats.counter_count; i++) {
        if (strcmp(stats.counters[i].name, name) == 0)
            return stats.counters[i].value;
    }
    fail_msg("no counter is named %s", name);
    return 0;
}
