/* The result of a search, as JSON and as text. */
#ifndef FLITSIM_VERIFY_VERDICT_H
#define FLITSIM_VERIFY_VERDICT_H

#include "report/json.h"
#include "verify/search.h"

/* Adds "ok", "complete", "states", "violation" and the other members that every model has. */
void flitsim_verdict_add(struct json_node root, const struct model *model,
                         const struct search_result *result);

/* Adds "unfired_rows". */
void flitsim_verdict_add_coverage(struct json_node root, const struct model *model,
                                  const struct search_result *result);

/* Adds "speed", the only member that differs from run to run. */
void flitsim_verdict_add_speed(struct json_node root, const struct search_result *result);

/* Also shows "system", and the "observed" steps and "outcomes" of a litmus test. */
void flitsim_verdict_text(struct text *out, const struct json_object *verdict);

#endif
