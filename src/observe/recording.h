/* Watches a run for the HTML report, and keeps what its result lacks: how things went over time,
 * and a few accesses in full. Its memory does not grow with the length of the run, and its JSON has
 * a bounded size but for a few words on each part, link and workload. */
#ifndef FLITSIM_OBSERVE_RECORDING_H
#define FLITSIM_OBSERVE_RECORDING_H

#include "observe/watcher.h"

struct json_object;
struct recording;

/* NULL when memory has run out. */
struct recording *flitsim_recording_new(void);

/* It serves one run. */
struct watcher *flitsim_recording_watcher(struct recording *recording);

/* Once the watcher has finished, and before the run is freed. The form is the page's own, and may
 * change with it. NULL when memory has run out; otherwise the caller has the one reference. */
struct json_object *flitsim_recording_json(const struct recording *recording,
                                           const struct scenario_source *source);

/* After the run is freed. Accepts NULL. */
void flitsim_recording_free(struct recording *recording);

#endif
