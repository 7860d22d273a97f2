/* Says what limits a workload, from where its accesses waited and what was busy. */
#ifndef FLITSIM_REPORT_BOTTLENECK_H
#define FLITSIM_REPORT_BOTTLENECK_H

#include "base/text.h"
#include "report/usage.h"

struct bottleneck {
    const char *kind; /* docs/results.md lists them */
    const char *part;
    struct text phrase; /* that follows "Bottleneck: "; the caller frees it */
};

/* The workload has measured at least one access. */
struct bottleneck flitsim_bottleneck(const struct system *system, const struct usage *usages,
                                     size_t workload);

#endif
