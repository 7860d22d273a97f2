/* One test of one subject, in a system that is booted for it. Only the links that it needs are
 * powered. */
#ifndef FLITSIM_COMPLY_TRIAL_H
#define FLITSIM_COMPLY_TRIAL_H

#include "comply/comply.h"
#include "comply/station.h"

enum test_result {
    TEST_SKIP,
    TEST_PASS,
    TEST_FAIL,
};

struct outcome {
    enum test_result result;
    const char *needed; /* of one that was skipped */

    /* Of one that has failed. */
    struct text expected;
    struct text seen;
    struct text traffic; /* lines */
};

struct trial {
    const struct compliance_test *test;
    struct subject subject;
    struct system *system;
    struct random random;
    struct recorder **recorders; /* by link; NULL for one without power */
    struct station **stations;   /* by slot, once they are in use */
    struct exerciser *exerciser; /* of a Gen-Z subject */
    struct watcher *watcher;     /* or NULL */
    bool is_over;
    struct outcome *outcome;
};

/* `outcome` is zeroed, and the caller frees it. The scenario has the seed. */
enum flitsim_status flitsim_try(const struct compliance_test *test, const struct subject *subject,
                                const struct comply_options *options, struct outcome *outcome,
                                flitsim_error **err);

void flitsim_outcome_free(struct outcome *outcome);

struct subject flitsim_subject_in(const struct scenario *scenario, size_t slot);

#endif
