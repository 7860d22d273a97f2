/* Runs compliance tests on the parts of a scenario. docs/comply.md describes the result. */
#ifndef FLITSIM_COMPLY_COMPLY_H
#define FLITSIM_COMPLY_COMPLY_H

#include "comply/suite.h"
#include "observe/watcher.h"
#include "report/json.h"
#include "sim/flaw.h"

struct comply_progress {
    uint64_t iteration; /* from 1 */
    const char *test;
    size_t failed;
};

struct comply_options {
    /* Each may be NULL. They name what exists. */
    const char *area;
    const struct compliance_test *test;
    const struct component_spec *device;

    uint64_t iterations; /* or UNLIMITED */
    const char *command; /* that the options of one test, device and seed can follow; or NULL */

    struct device_list devices; /* for the external components */
    bool only_external;

    /* Or NULL. It is attached to the system of each trial in turn, and finished with it. */
    struct watcher *watcher;

    /* Asked before each trial. False ends the run with its results so far. */
    bool (*go_on)(void *context, const struct comply_progress *progress);
    void *context;
};

static inline bool flitsim_is_chosen(const struct comply_options *options,
                                     const struct compliance_test *test)
{
    return (options->area == NULL || options->area == flitsim_area_of(test)) &&
           (options->test == NULL || options->test == test);
}

/* Gives it to every part that can have it; but to hosts, which are the test equipment, only if no
 * other kind can. */
enum flitsim_status flitsim_plant_flaw(struct scenario *scenario, const struct flaw *flaw,
                                       flitsim_error **err);

/* Each iteration takes the next seed, which this leaves in the scenario. The caller owns *out. */
enum flitsim_status flitsim_comply(struct scenario *scenario, const struct comply_options *options,
                                   struct json_object **out, flitsim_error **err);

/* The same for the CXL functions in the output of `lspci -xxxx`; or for the one at `address`,
 * unless that is NULL. The path may be "-". The result has no seeds. */
enum flitsim_status flitsim_comply_dump(const char *path, const char *address,
                                        const struct comply_options *options,
                                        struct json_object **out, flitsim_error **err);

/* The result for a terminal, and as JUnit XML. */
void flitsim_comply_text(struct text *out, const struct json_object *result);
void flitsim_comply_junit(struct text *out, const struct json_object *result);

#endif
