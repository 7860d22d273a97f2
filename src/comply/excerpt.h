/* Which traffic the report of a failure shows. */
#ifndef FLITSIM_COMPLY_EXCERPT_H
#define FLITSIM_COMPLY_EXCERPT_H

#include "comply/recorder.h"

#define EXCERPT_LINES 16U

/* Adds a line for each of a few sightings: those around the recorder's culprit; or else the latest
 * about its suspect line; or, with neither, the latest of all. Times count from power-on. */
void flitsim_write_excerpt(const struct recorder *recorder, struct text *out);

#endif
