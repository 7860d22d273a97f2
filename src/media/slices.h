/* One media, cut into slices that each look like a media of their own. They share its time. */
#ifndef FLITSIM_MEDIA_SLICES_H
#define FLITSIM_MEDIA_SLICES_H

#include "media/media.h"

struct media_slice {
    struct media media; /* its owner sets `done` and `owner` */
    struct sliced_media *sliced;
    uint64_t base; /* the bases rise, and change only while the media is idle */
    uint8_t index;
};

struct sliced_media {
    struct media *whole;
    struct media_witness witness;
    size_t count;
    struct media_slice slices[];
};

/* Every base starts as zero. NULL when memory has run out. */
struct sliced_media *flitsim_sliced_media_new(struct sim *sim, const struct media_config *config,
                                              uint8_t count);

#endif
