#include "media/slices.h"

static void submit(struct media *media, struct media_request *request)
{
    const struct media_slice *slice = CONTAINER_OF(media, struct media_slice, media);
    struct sliced_media *sliced = slice->sliced;

    if (UNLIKELY(media->witness != NULL))
        sliced->whole->witness = &sliced->witness;
    request->address += slice->base;
    request->slice = slice->index;
    flitsim_media_submit(sliced->whole, request);
}

static void pass_on_done(void *owner, struct media_request *request, uint64_t done_ps)
{
    const struct media_slice *slice = &((struct sliced_media *)owner)->slices[request->slice];

    request->address -= slice->base;
    slice->media.done(slice->media.owner, request, done_ps);
}

static void get_stats(const struct media *media, struct media_stats *stats)
{
    const struct media *whole = CONTAINER_OF(media, const struct media_slice, media)->sliced->whole;

    whole->stats(whole, stats);
}

static void write_out(struct media *media, uint64_t address)
{
    const struct media_slice *slice = CONTAINER_OF(media, struct media_slice, media);

    slice->sliced->whole->write_out(slice->sliced->whole, slice->base + address);
}

/* Witnesses */

static const struct media_slice *slice_at(const struct media_witness *witness, uint64_t address)
{
    const struct sliced_media *sliced = CONTAINER_OF(witness, const struct sliced_media, witness);
    const struct media_slice *slice = &sliced->slices[sliced->count - 1];

    while (slice->base > address)
        slice--;
    return slice;
}

static void hear_leaving(struct media_witness *witness, uint64_t address)
{
    const struct media_slice *slice = slice_at(witness, address);

    if (slice->media.witness != NULL)
        slice->media.witness->leaving(slice->media.witness, address - slice->base);
}

static void hear_written(struct media_witness *witness, uint64_t address, uint64_t left_ps)
{
    const struct media_slice *slice = slice_at(witness, address);

    if (slice->media.witness != NULL)
        slice->media.witness->written(slice->media.witness, address - slice->base, left_ps);
}

struct sliced_media *flitsim_sliced_media_new(struct sim *sim, const struct media_config *config,
                                              uint8_t count)
{
    struct sliced_media *sliced =
        flitsim_arena_alloc(&sim->arena, 1, sizeof(*sliced) + count * sizeof(*sliced->slices));

    if (sliced == NULL)
        return NULL;
    sliced->whole = flitsim_media_new(sim, config, pass_on_done, sliced);
    if (sliced->whole == NULL)
        return NULL;
    sliced->witness = (struct media_witness){ hear_leaving, hear_written };
    sliced->count = count;
    for (uint8_t i = 0; i < count; i++)
        sliced->slices[i] = (struct media_slice){
            .media = { .submit = submit,
                       .stats = get_stats,
                       .write_out = sliced->whole->write_out != NULL ? write_out : NULL,
                       .sim = sim },
            .sliced = sliced,
            .index = i,
        };
    return sliced;
}
