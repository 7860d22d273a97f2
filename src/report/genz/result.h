/* What Gen-Z adds to a result. */
#ifndef FLITSIM_REPORT_GENZ_RESULT_H
#define FLITSIM_REPORT_GENZ_RESULT_H

#include "genz/manager/survey.h"
#include "report/result.h"

void flitsim_result_genz_links(struct json_node links, const struct system *system,
                               const struct usage *usages);
void flitsim_result_genz_component(struct json_node node, const struct system *system, size_t index,
                                   const struct usage *usage);

/* The section `genz`, and its parts. */
void flitsim_result_genz(struct json_node root, const struct system *system);
void flitsim_result_survey(struct json_node genz, const struct system *system);
void flitsim_result_events(struct json_node genz, const struct system *system);

/* What several of those have. The first two write null for GENZ_NO_GCID and the nil UUID. */
void flitsim_result_gcid(struct json_node parent, const char *key, uint32_t gcid);
void flitsim_result_uuid(struct json_node parent, const char *key, struct uuid uuid);
void flitsim_result_event_counts(struct json_node node, const struct genz_event_counts *counts);

/* Unless `in_full`, the Reasons that only a scenario can bring about are named only if they
 * occurred. */
void flitsim_result_reasons(struct json_node node, const struct genz_conventions *conventions,
                            const uint64_t counts[GENZ_REASONS], bool in_full);

/* As a scenario names an interface: "port2". */
struct port_name {
    char text[sizeof("port65535")];
};

struct port_name flitsim_port_name(uint16_t interface);

#endif
