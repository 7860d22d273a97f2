/* What the models of media share, and how flitsim_media_new() makes each. */
#ifndef FLITSIM_MEDIA_MODELS_H
#define FLITSIM_MEDIA_MODELS_H

#include "media/media.h"

/* Each sets `submit` and `stats`, and gives NULL when memory has run out. */
struct media *flitsim_ideal_new(struct arena *arena, const struct media_config *config);

#endif
