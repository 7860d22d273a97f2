/* A media with fixed latencies and no limit on bandwidth. */
#include "media/models.h"

struct ideal {
    struct media media;
    uint64_t latency_ps[2]; /* of a read, and of a write */
};

static void submit(struct media *media, struct media_request *request)
{
    const struct ideal *ideal = CONTAINER_OF(media, struct ideal, media);

    request->waited_ps = 0;
    media->done(media->owner, request, flitsim_now(media->sim) + ideal->latency_ps[request->write]);
}

static void get_stats(const struct media *media, struct media_stats *stats)
{
    (void)media;
    *stats = (struct media_stats){ 0 };
}

struct media *flitsim_ideal_new(struct arena *arena, const struct media_config *config)
{
    struct ideal *ideal = ARENA_NEW(arena, struct ideal);

    if (ideal == NULL)
        return NULL;
    *ideal = (struct ideal){
        .media = { .submit = submit, .stats = get_stats },
        .latency_ps = { config->read_latency_ps, config->write_latency_ps },
    };
    return &ideal->media;
}
