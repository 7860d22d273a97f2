/* Keeps what the analyser on one link finds: always the latest for a report, and all of it while a
 * test asks for that. */
#ifndef FLITSIM_COMPLY_RECORDER_H
#define FLITSIM_COMPLY_RECORDER_H

#include "check/analyser.h"
#include "sim/task.h"

#define LATEST_SIGHTINGS 16U
#define MOST_RECORDED (1U << 17)

#define SEEN(kind) (1U << (kind))

struct recorder {
    struct analyser analyser;
    struct sim *sim;

    unsigned kinds; /* SEEN() of each that is recorded */
    struct sighting *recorded;
    size_t count;
    size_t capacity;
    bool has_overflowed;
    struct beacon news; /* of one more that is recorded */

    struct sighting latest[LATEST_SIGHTINGS]; /* a ring */
    size_t latest_count;
};

/* NULL when memory has run out. */
struct recorder *flitsim_recorder_new(struct sim *sim, struct link *link, bool is_encrypted);

/* Adds a line for each of the latest. */
void flitsim_recorder_describe(const struct recorder *recorder, struct text *out);

#endif
