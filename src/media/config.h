/* What describes a media, and the presets. */
#ifndef FLITSIM_MEDIA_CONFIG_H
#define FLITSIM_MEDIA_CONFIG_H

#include "base/error.h"

enum media_kind {
    MEDIA_IDEAL,
};

struct media_config {
    const char *preset; /* the name of the preset that it started from */
    enum media_kind kind;
    uint64_t read_latency_ps;
    uint64_t write_latency_ps;
};

/* The presets in turn, then NULL. */
const struct media_config *flitsim_media_preset(size_t index);

/* Checks the rules that span several values. */
enum flitsim_status flitsim_media_check(const struct media_config *config, struct location at,
                                        flitsim_error **err);

#endif
