/* Makes the model that a configuration asks for. */
#include "media/models.h"

struct media *flitsim_media_new(struct sim *sim, const struct media_config *config,
                                media_done_fn *done, void *owner)
{
    struct media *media = flitsim_ideal_new(&sim->arena, config);

    if (media == NULL)
        return NULL;
    media->sim = sim;
    media->done = done;
    media->owner = owner;
    return media;
}
