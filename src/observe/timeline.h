/* Streams a run as a trace that Perfetto opens: see docs/timeline.md. */
#ifndef FLITSIM_OBSERVE_TIMELINE_H
#define FLITSIM_OBSERVE_TIMELINE_H

#include "base/sink.h"
#include "observe/selection.h"
#include "observe/watcher.h"

/* A browser's tab can load several times as much. */
#define TIMELINE_BYTES 100000000U

struct timeline;

/* What a timeline has had to leave out. */
struct timeline_losses {
    uint64_t full_at_ps; /* from when it has no requests and no counters; or NEVER */
    uint64_t slices;     /* that found every lane of their track taken */
    uint64_t marks;
};

/* It takes no more requests after `most_bytes`. The caller flushes the sink. NULL when memory has
 * run out. */
struct timeline *flitsim_timeline_new(struct sink *sink, const struct selection *selection,
                                      uint64_t most_bytes);

/* It serves one run. */
struct watcher *flitsim_timeline_watcher(struct timeline *timeline);

struct timeline_losses flitsim_timeline_losses(const struct timeline *timeline);

/* After the run is freed. Accepts NULL. */
void flitsim_timeline_free(struct timeline *timeline);

#endif
