/* The result of a run, as a JSON tree. Every other form of it is made from that tree. */
#ifndef FLITSIM_REPORT_RESULT_H
#define FLITSIM_REPORT_RESULT_H

#include "report/json.h"
#include "report/usage.h"

#define RESULT_FORMAT 1

struct run_speed {
    double cpu_s;
    uint64_t requests; /* of the baseline too */
    uint64_t peak_rss_bytes;
};

/* `baseline` may be NULL. A run that is not over gives a partial result, whose expectations are
 * not judged. NULL when memory has run out; otherwise the caller has the one reference. */
struct json_object *flitsim_result(const struct system *system, const struct system *baseline,
                                   const struct run_speed *speed);

/* Whether it has no violation and no missed expectation. */
bool flitsim_result_is_good(const struct json_object *result);

/* Follows a path as `expect` does. A list counts as its length, a flag as 0 or 1, null as NaN. */
enum flitsim_status flitsim_result_number(struct json_object *result, const char *path,
                                          double *value, flitsim_error **err);

/* Parts of the tree. */
void flitsim_result_workloads(struct json_node root, const struct system *system,
                              const struct usage *usages, const struct system *baseline);
void flitsim_result_parts(struct json_node root, const struct system *system,
                          const struct usage *usages);
void flitsim_result_media(struct json_node parent, const struct media_config *config,
                          const struct usage *usage);
void flitsim_result_cache(struct json_node parent, const struct cache *cache);
void flitsim_result_hits(struct json_node node, uint64_t hits, uint64_t misses,
                         uint64_t writebacks);
void flitsim_result_home(struct json_node host, const struct component *part, uint64_t core_count);
void flitsim_result_accelerator(struct json_node node, const struct accelerator *device);
void flitsim_result_dtlb(struct json_node device, const struct component *part);
void flitsim_result_ras(struct json_node parent, const struct component *device);
void flitsim_result_jobs(struct json_node root, const struct system *system);
void flitsim_result_socket_links(struct json_node links, const struct system *system);
void flitsim_result_expectations(struct json_node root, const struct scenario *scenario);

/* The members of a CXL or PCIe link, as they stand at `reached_ps`. */
void flitsim_result_link(struct json_node node, const struct link *link, const struct usage *usage,
                         uint64_t reached_ps);

#endif
